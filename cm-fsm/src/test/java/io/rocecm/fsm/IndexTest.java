package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 40, Integer.MAX_VALUE})
    void actsLikeAMapWhileItGrowsAndShrinks(int hashes) {
        Random random = new Random(4791);
        Index<CmId> index = new Index<>();
        List<CmId> model = new ArrayList<>();
        for (int step = 0; step < 1200; step++) {
            CmId fresh = MachineRig.looseId();
            // Just below zero, so that runs wrap round the table's end.
            fresh.localCommId = -1 - random.nextInt(hashes);
            if (model.isEmpty() || random.nextInt(10) < (step < 400 ? 8 : 3)) {
                index.replace(fresh.localCommId, fresh, MachineRig.looseId());
                index.remove(fresh.localCommId, fresh);
                index.add(fresh.localCommId, fresh);
                model.add(fresh);
            } else {
                CmId old = model.remove(random.nextInt(model.size()));
                index.replace(old.localCommId, old, fresh);
                assertThat(holds(index, old)).isFalse();
                index.remove(old.localCommId, fresh);
            }
            assertThat(index.size()).isEqualTo(model.size());
            assertThat(model.stream().allMatch(id -> holds(index, id))).isTrue();
            assertThat(Set.copyOf(index.all()).equals(Set.copyOf(model))).isTrue();
        }
    }

    @Test
    void doublesWhenOverHalfFullAndHalvesWhenUnderASixteenth() {
        Index<CmId> index = new Index<>();
        CmId id = MachineRig.looseId();
        Map<Integer, Integer> grownAt = new HashMap<>();
        Map<Integer, Integer> shrunkAt = new HashMap<>();

        for (int hash = 1; hash <= 40; hash++) {
            index.add(hash, id);
            grownAt.putIfAbsent(index.capacity(), index.size());
        }
        for (int hash = 1; hash <= 40; hash++) {
            index.remove(hash, id);
            shrunkAt.putIfAbsent(index.capacity(), index.size());
        }

        assertThat(grownAt).isEqualTo(Map.of(16, 1, 32, 9, 64, 17, 128, 33));
        assertThat(shrunkAt).isEqualTo(Map.of(128, 39, 64, 7, 32, 3, 16, 1));
    }

    private static boolean holds(Index<CmId> index, CmId id) {
        return Stream.iterate(index.first(id.localCommId), Objects::nonNull, last -> index.after(id.localCommId, last))
                .anyMatch(id::equals);
    }
}
