package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.RegionTableFullException;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, the table's size, and the application's own memory. */
class RegionsTest {
    private static final long DDR = 0xA350_0000_0000_0000L;
    private static final long DDR_BYTES = (6L << 30) + 4096;
    private static final long FAR_IN = 5L << 30;
    private static final MemoryRegion.Access BOTH = MemoryRegion.Access.REMOTE_READ_WRITE;

    private final DmaMemory ddr = DmaMemory.inMemory(4096, DDR + FAR_IN);

    private static Ernic.Builder driver(ErnicModel model) {
        return Ernic.builder(model.registers()).dma(model.dma()).qpns(2, 8);
    }

    private static List<Integer> keys(Ernic driver, int count) {
        return IntStream.range(0, count)
                .mapToObj(each -> {
                    try (MemoryRegion region = driver.register(64, BOTH, 1)) {
                        return region.key();
                    }
                })
                .toList();
    }

    @Test
    void keysAreRandomNeverZeroAndNeverThatOfTheEntrysLastUse() throws IOException {
        assertThat(keys(driver(Board.model(Generation.V3).build()).open(), 16))
                .isNotEqualTo(keys(driver(Board.model(Generation.V3).build()).open(), 16));

        List<Integer> keys = keys(
                driver(Board.model(Generation.V3).build())
                        .regions(1)
                        .random(new Random(1))
                        .open(),
                4000);
        assertThat(Set.copyOf(keys)).hasSize(255).doesNotContain(0);
        assertThat(IntStream.range(1, keys.size())).noneMatch(at -> keys.get(at).equals(keys.get(at - 1)));
    }

    @Test
    void aSmallTableFillsWithATypedFailureThatTakesNothing() throws IOException {
        ErnicModel model = Board.model(Generation.V3).regions(2).build();
        Ernic driver = driver(model).regions(2).open();
        MemoryRegion first = driver.register(64, BOTH, 1);
        driver.registerAt(DDR, 64, BOTH, 1);
        OptionalLong free = driver.freeDmaBytes();

        assertThatThrownBy(() -> driver.register(64, BOTH, 1)).isInstanceOf(RegionTableFullException.class);
        assertThatThrownBy(() -> driver.registerAt(DDR, 64, BOTH, 1)).isInstanceOf(RegionTableFullException.class);
        assertThat(driver.freeDmaBytes()).isEqualTo(free);
        first.close();
        assertThat(driver.register(64, BOTH, 1).key()).isNotZero();
        assertThat(model.mistakes()).isEmpty();
    }

    @Test
    void bothEndsReachOwnMemoryBeyondFourGibibytes() throws IOException {
        Pair pair = new Pair(Generation.V3, model -> model.alsoReaches(ddr)).connect();
        MemoryRegion own = pair.theirs.registerAt(DDR, DDR_BYTES, BOTH);
        MemoryRegion buffer = pair.ours.register(128, BOTH);
        buffer.write(0, Pair.bytes(64));

        pair.loop.join(pair.ours.write(buffer, 0, 64, own.address() + FAR_IN, own.key()));
        pair.loop.join(pair.theirs.write(own, FAR_IN, 64, buffer.address() + 64, buffer.key()));
        pair.loop.join(pair.theirs.read(own, FAR_IN + 64, 64, buffer.address() + 64, buffer.key()));

        assertThat(ddr.read(DDR + FAR_IN + 64, 64)).isEqualTo(Pair.bytes(64));
        assertThat(own.length()).isEqualTo(DDR_BYTES);
        assertThatThrownBy(() -> own.read(0, 1)).isInstanceOf(UnsupportedOperationException.class);
        pair.assertClean();
    }

    @ParameterizedTest
    @CsvSource({
        "V3, 40000000, 0, does not fit",
        "V3, 40000000, 1000000000000, does not fit",
        "V3, ffffffffffffff00, 101, does not fit",
        "V1, ffffff00, 101, does not fit",
        "V3, fffff00, 101, overlaps",
        "V3, 1fffffff, 1, overlaps"
    })
    void refusesWhatTheTableCannotHoldOrWouldOpenTheRings(
            Generation generation, String address, String length, String words) throws IOException {
        Ernic driver =
                driver(Board.model(generation).build()).generation(generation).open();
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        driver.registerAt(Long.parseUnsignedLong(address, 16), Long.parseLong(length, 16), BOTH, 1))
                .withMessageContaining(words);
    }

    @Test
    void ownRegionsAndTheirKeysSurviveARestart() throws IOException {
        Restarts bench = new Restarts(model -> model.alsoReaches(ddr));
        bench.restart();
        DataPath far = bench.connect(2, ErnicOptions.builder());
        int key = bench.near.registerAt(DDR, DDR_BYTES, BOTH, 1).key();
        bench.near.registerAt(0x100, 1L << 24, MemoryRegion.Access.LOCAL, 1);
        bench.near.registerAt(DDR, 64, BOTH, 1).close();
        bench.restart();

        assertThat(bench.near.adoptedRegions())
                .map(region -> List.of(region.address(), region.length(), (long) region.key()))
                .containsExactly(List.of(0x100L, 1L << 24, 0L), List.of(DDR, DDR_BYTES, (long) key));
        MemoryRegion source = far.register(64, MemoryRegion.Access.LOCAL);
        source.write(0, Pair.bytes(64));
        bench.loop.join(far.write(source, 0, 64, DDR + FAR_IN, key));
        assertThat(ddr.read(DDR + FAR_IN, 64)).isEqualTo(Pair.bytes(64));
        bench.assertClean();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKillAtAnyWriteLeavesAWholeRegionOrNoKey(boolean adopting) throws IOException {
        boolean finished = false;
        for (int writes = 0; !finished; writes++) {
            Restarts bench = Restarts.started();
            bench.life.killAfter(writes);
            bench.near.registerAt(DDR, DDR_BYTES, BOTH, 1).close();
            finished = !bench.life.isKilled();
            bench.settings = life -> life.driver().adopting(adopting);
            bench.restart();

            Registers table = new Registers(bench.model.registers(), new RegisterMap(Generation.V3), null);
            assertThat(IntStream.range(0, table.regions())
                            .mapToObj(table::at)
                            .filter(entry -> RegionTable.length(entry) != 0)
                            .map(RegionTable::remoteKey))
                    .as("after %s writes", writes)
                    .isEqualTo(bench.near.adoptedRegions().stream()
                            .map(MemoryRegion::key)
                            .toList());
            assertThat(bench.near.adoptedRegions()).allMatch(region -> region.length() == DDR_BYTES);
        }
    }
}
