package io.rocecm.host.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DmaRegion;
import io.rocecm.host.PlainSettings;
import io.rocecm.host.Qp1Settings;
import io.rocecm.host.QpnRange;
import io.rocecm.host.RoceSettings;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each of the device's checks, against a model that is broken in that way. */
class DoctorTest {
    private static final RegisterMap MAP = new RegisterMap(Generation.V3);
    private static final Qp1Settings QP1 = new Qp1Settings(null, null, null, false, null);

    private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
    private final List<Integer> written = new ArrayList<>();
    private ErnicModel model = small(Generation.V3).build();
    private Generation generation = Generation.V3;
    private DmaMemory memory = model.dma();
    private int lastQpn = 8;
    private int offset;
    private IntUnaryOperator decoding = at -> at;

    private static ErnicModel.Builder small(Generation generation) {
        return ErnicModel.builder(generation).queuePairs(8);
    }

    private void use(ErnicModel.Builder chip) {
        model = chip.build();
        memory = model.dma();
    }

    private Registers device() {
        return new Registers(model.registers(), MAP, null);
    }

    private void examine() {
        DeviceChoice.Mapped place = new DeviceChoice.Mapped(Path.of("board"), 0);
        DmaRegion dma = memory == null ? null : new DmaRegion(place, memory.size(), memory.busAddress());
        RoceSettings settings =
                PlainSettings.ofBoard(place, generation, dma, memory == null ? null : QP1, new QpnRange(2, lastQpn));
        new Doctor(settings, null, outcomes::put, () -> false).examine(new Modelled());
    }

    private void assertStopsAt(String check, String advice) {
        examine();
        assertThat(outcomes.get(check).verdict()).as(outcomes.toString()).isEqualTo(Outcome.Verdict.FAILED);
        assertThat(outcomes.get(check).message()).contains(advice);
        assertThat(outcomes.keySet().stream()
                        .dropWhile(name -> !name.equals(check))
                        .skip(1)
                        .map(outcomes::get))
                .containsOnly(Outcome.skipped("mend '" + check + "' first"));
    }

    /** All that software can write. */
    private Map<RegisterMap.Location, Integer> state() {
        RegisterMap map = new RegisterMap(generation);
        Map<RegisterMap.Location, Integer> values = new HashMap<>();
        for (int at = 0; at < map.sizeFor(8); at += Integer.BYTES) {
            RegisterMap.Location location = map.locate(at);
            if (location != null && location.register().access() != Register.Access.READ_ONLY) {
                values.put(location, model.registers().read(at));
            }
        }
        return values;
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aSoundDevicePassesAndIsLeftAsItWas(Generation kind) {
        generation = kind;
        use(small(kind));
        new Registers(model.registers(), new RegisterMap(kind), null).at(1).write(Register.SQBA, 0x1234_5600);
        byte[] contents = new byte[1 << 20];
        new Random(1).nextBytes(contents);
        memory.write(memory.busAddress(), contents);
        Map<RegisterMap.Location, Integer> before = state();
        examine();

        assertThat(Stream.of("window", "generation", "read-back", "bring-up", "dma", "qp1")
                        .map(outcomes::get))
                .allMatch(outcome -> outcome.verdict() == Outcome.Verdict.PASSED);
        assertThat(state()).containsExactlyInAnyOrderEntriesOf(before);
        assertThat(memory.read(memory.busAddress(), contents.length)).isEqualTo(contents);
        // On a V1, the search for a high word finds no register.
        assertThat(model.mistakes()).allMatch(mistake -> kind == Generation.V1 && mistake.contains("0x203c8"));
    }

    @Test
    void aLiveQueuePairIsNotTouchedNorAreTheGlobalRegisters() {
        device().with(Field.DEVICE_ENABLE, 1).and(Field.HIGHEST_QP, 8).write();
        device().at(3).with(Field.ENABLE, 1).write();
        examine();

        assertThat(outcomes.get("bring-up").message()).contains("live, the first being 3");
        assertThat(outcomes.get("qp1").verdict()).isEqualTo(Outcome.Verdict.SKIPPED);
        assertThat(written).isNotEmpty().map(MAP::locate).noneMatch(at -> at.index() <= 1 || at.index() == 3);
    }

    @Test
    void aDeadDevice() {
        model.die();
        assertStopsAt("window", "load the bitstream");
    }

    @ParameterizedTest
    @CsvSource({"V4, V3, --generation v4", "V3, V4, --generation v3"})
    void anotherGeneration(Generation real, Generation given, String advice) {
        use(small(real));
        generation = given;
        assertStopsAt("generation", advice);
        assertThat(written).isEmpty();
    }

    @Test
    void aRecoNicWithoutItsOffset() {
        offset = 0x4_0000;
        assertStopsAt("generation", "0x40000 further on");
    }

    @Test
    void aV1TakenForAV3() {
        use(small(Generation.V1));
        examine();
        assertThat(outcomes.get("read-back").message()).contains("--generation v1");
    }

    @ParameterizedTest
    @CsvSource({"0, read-back", "10, generation"})
    void aV3TakenForAV1BeforeAndAfterItsFirstBringUp(int timerBase, String check) {
        device().with(Field.TIMER_BASE, timerBase).write();
        generation = Generation.V1;
        assertStopsAt(check, "--generation v3");
    }

    @Test
    void aSmallBuildWhoseQueuePairsRepeat() {
        lastQpn = 31;
        decoding = at -> at < MAP.sizeFor(0) ? at : MAP.sizeFor(0) + (at - MAP.sizeFor(0)) % (8 * RegisterMap.STRIDE);
        assertStopsAt("read-back", "queue pair 9 has the same registers as queue pair 1");
        assertThat(outcomes.get("read-back").message()).endsWith("--qpns 2-8");
    }

    @Test
    void memoryWithNoRoomForAConnectionStillTestsQp1() throws IOException {
        int taken = Loan.bytesTaken(
                Ernic.builder(small(generation).build().registers()).qpns(2, 8), memory);
        memory = DmaMemory.inMemory(taken + 1024, memory.busAddress());
        model = small(generation).dma(memory).build();
        examine();
        assertThat(outcomes.get("dma").message()).contains("leave 1024 bytes");
        assertThat(outcomes.get("qp1").verdict()).isEqualTo(Outcome.Verdict.PASSED);
    }

    @Test
    void fewerQueuePairs() {
        lastQpn = 31;
        assertStopsAt("read-back", "--qpns 2-8");
    }

    @Test
    void aSmallerRegionTable() {
        use(small(Generation.V3).regions(16));
        assertStopsAt("read-back", "--regions");
    }

    @ParameterizedTest
    @CsvSource({"0, 8, switched off", "1, 4, only up to 4", "1, 8, has no rings"})
    void anOwnersUnfinishedSetUp(int enabled, int highest, String advice) {
        memory = null;
        device().with(Field.DEVICE_ENABLE, enabled)
                .and(Field.HIGHEST_QP, highest)
                .write();
        assertStopsAt("bring-up", advice);
    }

    @Test
    void qp1OfAnotherProgram() {
        lastQpn = 4;
        device().with(Field.DEVICE_ENABLE, 1).and(Field.HIGHEST_QP, 8).write();
        device().at(7).with(Field.ENABLE, 1).write();
        assertStopsAt("bring-up", "--via udp");
    }

    @Test
    void tooLittleMemory() {
        memory = DmaMemory.inMemory(1 << 20, memory.busAddress());
        assertStopsAt("dma", "give it more");
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aWrongBusAddress(Generation kind) {
        generation = kind;
        use(small(kind));
        memory = DmaMemory.inMemory(32 << 20, 0x7000_0000);
        assertStopsAt("dma", "bus address 0x70000000");
    }

    @Test
    void aStuckQp1() {
        model.stall(1, true);
        assertStopsAt("qp1", "does not take a request");
    }

    @Test
    void aQp1ThatCannotSend() {
        model.failQp1Sends(1);
        assertStopsAt("qp1", "sent nothing");
    }

    @Test
    void aQp1WithoutCompletions() {
        use(small(Generation.V3).qp1Completions(false));
        assertStopsAt("qp1", "--qp1-completions false");
    }

    /** The model at {@link #offset} in a window, with every write noted. */
    private final class Modelled implements Board, RegisterWindow {
        @Override
        public RegisterWindow window() {
            return this;
        }

        @Override
        public DmaMemory memory() {
            return memory;
        }

        @Override
        public Transport qp1(Ernic driver) {
            throw new AssertionError("no peer was named");
        }

        @Override
        public int size() {
            return offset + model.registers().size();
        }

        @Override
        public int read(int at) {
            return at < offset ? 0 : model.registers().read(decoding.applyAsInt(at - offset));
        }

        @Override
        public void write(int at, int value) {
            written.add(at);
            model.registers().write(decoding.applyAsInt(at - offset), value);
        }

        @Override
        public void close() {}
    }
}
