package io.rocecm.ernic.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.ernic.DmaMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DmaAllocatorTest {
    @Test
    void piecesAreAlignedAndApartAndMergeAgain() {
        DmaMemory memory = DmaMemory.inMemory(1 << 20, 0xA350_0000_0000_0004L);
        DmaAllocator allocator = new DmaAllocator(memory);
        Random random = new Random(1);
        Map<Long, Integer> held = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            if (held.size() > 40) {
                long address = new ArrayList<>(held.keySet()).get(random.nextInt(held.size()));
                held.remove(address);
                allocator.free(address);
            }
            int bytes = 1 + random.nextInt(9000);
            long address = allocator.allocate(bytes, "a test");
            assertThat(address % 256).isZero();
            assertThat(memory.contains(address, bytes)).isTrue();
            assertThat(held.entrySet())
                    .noneMatch(o -> o.getKey() < address + bytes && address < o.getKey() + o.getValue());
            held.put(address, bytes);
        }
        held.keySet().forEach(allocator::free);
        assertThat(allocator.allocate((1 << 20) - 256, "everything")).isEqualTo(0xA350_0000_0000_0100L);
        assertThatIllegalStateException()
                .isThrownBy(() -> allocator.allocate(1, "a ring"))
                .withMessageContaining("no room for a ring");
    }
}
