package io.rocecm.host.doctor;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterDump;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.Omissions;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.RoceSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Whether there is an ERNIC in the window, as the settings describe it, and in a state to be used. */
final class RegisterChecks {
    private static final int RECONIC_OFFSET = 0x4_0000;

    final RegisterMap map;

    private final RoceSettings settings;
    private final Board board;
    private final Generation generation;

    RegisterChecks(RoceSettings settings, Board board) {
        this.settings = settings;
        this.board = board;
        generation = settings.ernic().generation();
        Integer base = settings.ernic().globalBase();
        map = (base == null ? new RegisterMap(generation) : new RegisterMap(generation, base))
                .withRegions(requireNonNullElse(settings.ernic().regions(), RegionTable.USUAL_ENTRIES));
    }

    Registers device() throws IOException {
        return new Registers(board.window(), map, null);
    }

    /** Whether rocecm is to bring the device up, and not share it with its owner. */
    private boolean bringsUp() {
        return settings.ernic().dma() != null || settings.device() == DeviceChoice.Builtin.MODEL;
    }

    /** Whether the global registers, and so the device's addresses, stay another program's. */
    boolean isOwned() throws IOException {
        int last = lastQpn();
        return !bringsUp() || live().stream().anyMatch(qpn -> qpn != 1 && (qpn < firstQpn() || qpn > last));
    }

    private int firstQpn() {
        return settings.qpns() == null ? 2 : settings.qpns().first();
    }

    private int lastQpn() throws IOException {
        return settings.qpns() == null
                ? Device.defaultLastQpn(device(), firstQpn(), bringsUp())
                : settings.qpns().last();
    }

    /** Those that are enabled, QP1 too, whoever's they are. */
    List<Integer> live() throws IOException {
        Registers device = device();
        int highest = Math.min(Math.max(lastQpn(), device.get(device.highestQpField())), device.lastQpnInWindow());
        return IntStream.rangeClosed(1, highest)
                .filter(qpn -> device.at(qpn).isSet(Field.ENABLE))
                .boxed()
                .toList();
    }

    Outcome window() throws IOException {
        RegisterWindow window;
        try {
            window = board.window();
        } catch (IOException e) {
            return Outcome.failed(Stages.describe(e) + "; check --device");
        }
        if (window.size() >= map.sizeFor(1) && device().isDead()) {
            return Outcome.failed(Registers.DEAD + "; load the bitstream, and check the address in --device");
        }
        if (board.isInUse()) {
            return Outcome.warned(
                    "another driver has " + window + ", so it is only read; stop that one before you start another");
        }
        return settings.device() == DeviceChoice.Builtin.MODEL
                ? Outcome.warned("this is the model, not a board: give --device PATH[@OFFSET] for a real one")
                : Outcome.passed("%s is mapped, with 0x%x bytes".formatted(window, window.size()));
    }

    /** No register names the generation, so this goes by where something answers. */
    Outcome generation() throws IOException {
        RegisterWindow window = board.window();
        if (!answers(window, map)) {
            Optional<String> elsewhere = search(board.surroundings());
            if (elsewhere.isPresent()) {
                return Outcome.failed(
                        "nothing answers where a " + generation + " has its registers, but " + elsewhere.get());
            }
        }
        if (window.size() < map.sizeFor(1) || lastQpn() > device().lastQpnInWindow()) {
            return Outcome.failed(
                    "the window's 0x%x bytes do not hold these queue pairs of a %s: check --generation, --qpns and the offset in --device"
                            .formatted(window.size(), generation));
        }
        if (!answers(window, map)) {
            return Outcome.warned(
                    "the registers read as zeros, as in a plain file or at a wrong address, so nothing confirms a "
                            + generation + "; the device tree's compatible string tells");
        }
        // V1 and V3 have their registers in the same places, so reading tells them apart only after a bring-up.
        Registers asV3 = new Registers(window, new RegisterMap(Generation.V3, map.globalBase()), null);
        if (generation == Generation.V1 && asV3.isSet(Field.TIMER_BASE)) {
            return Outcome.failed("XRNICADCONF has a timer base, which a V1 lacks: give --generation v3");
        }
        return Outcome.passed("registers answer where a " + generation + " has them");
    }

    private Optional<String> search(RegisterWindow wide) {
        for (Generation other : List.of(Generation.V3, Generation.V4)) {
            if (answers(wide, new RegisterMap(other))) {
                return Optional.of("something does where a " + other + " has: give --generation "
                        + (other == Generation.V3 ? "v3 or v1" : "v4") + ", and no --global-base");
            }
        }
        return answers(wide, new RegisterMap(generation, map.globalBase() + RECONIC_OFFSET))
                ? Optional.of("something does 0x40000 further on, as on RecoNIC: add that to the offset in --device")
                : Optional.empty();
    }

    /** A device that is not set up still says that QP1's send ring is empty, which is inferred. */
    private static boolean answers(RegisterWindow window, RegisterMap map) {
        Registers qp1 = new Registers(window, map, null).at(1);
        return window.size() >= map.sizeFor(1)
                && !qp1.isDead()
                && (qp1.read(Register.XRNICCONF) != 0 || qp1.read(Register.STATQP) != 0);
    }

    Outcome readBack() throws IOException {
        Registers device = device();
        List<Integer> free = IntStream.rangeClosed(firstQpn(), lastQpn())
                .filter(qpn ->
                        !device.at(qpn).isSet(Field.ENABLE) || device.at(qpn).read(Register.QPCONF) == -1)
                .boxed()
                .toList();
        if (board.isInUse() || free.isEmpty()) {
            return Outcome.skipped("nothing may be written: the device or all its queue pairs are in use");
        }
        ReadBack test = new ReadBack(board.window(), map, free);
        return test.queuePairs(firstQpn())
                .or(() -> bringsUp() ? test.regionTable() : Optional.empty())
                .or(() -> test.highWords(settings.ernic().dma()))
                .orElse(Outcome.passed(free.size() + " free queue pairs keep what is written to them"));
    }

    Outcome bringUp() throws IOException {
        Registers device = device();
        List<Integer> live = live();
        int first = firstQpn();
        int last = lastQpn();
        List<Integer> ours =
                live.stream().filter(qpn -> qpn >= first && qpn <= last).toList();

        List<String> warnings = new ArrayList<>();
        if (!ours.isEmpty()) {
            warnings.add("queue pairs are live, the first being " + ours.get(0)
                    + ": leave them out of --qpns or, if their program has crashed, give its --state or --reset-live");
        }
        if (!live.isEmpty()) {
            RegisterDump.reader(generation)
                    .globalBase(map.globalBase())
                    .qpns(1, live.get(live.size() - 1))
                    .read(board.window())
                    .findings()
                    .stream()
                    .filter(finding -> finding.severity() == RegisterDump.Severity.ERROR
                            && finding.qpn().orElse(0) != 1)
                    .findFirst()
                    .ifPresent(finding -> warnings.add(finding.message() + "; rocecm regs shows more"));
        }
        if (!isOwned()) {
            return Outcome.of(warnings, "nobody else uses the device, so rocecm will bring it up");
        }
        if (settings.qp1() != null) {
            return Outcome.failed(
                    "queue pairs outside --qpns are live, so QP1 is another program's: stop it, or use --via udp");
        }
        if (!device.isSet(Field.DEVICE_ENABLE)) {
            return Outcome.failed(Omissions.SWITCHED_OFF + " (--dma)");
        }
        int highest = device.get(device.highestQpField());
        if (highest > 0 && highest < last) {
            return Outcome.failed("the device's owner has enabled queue pairs only up to " + highest
                    + ": end --qpns there, or have it enable more");
        }
        List<Integer> bare = IntStream.rangeClosed(first, last)
                .filter(qpn -> !bringsUp() && Omissions.lacksRings(device.at(qpn)))
                .boxed()
                .toList();
        if (bare.size() == last - first + 1) {
            return Outcome.failed(Omissions.noRings(first) + " (--dma)");
        }
        bare.stream()
                .findFirst()
                .ifPresent(qpn -> warnings.add(Omissions.noRings(qpn) + ", or leave it out of --qpns"));
        if (device.isSet(Field.RETRIES_NOT_FATAL)) {
            warnings.add(Omissions.RETRIES_NOT_FATAL);
        }
        if (device.isSet(Field.SOFTWARE_OVERRIDE)) {
            warnings.add("software override is on, as after a teardown that did not finish: clear XRNICADCONF bit 0");
        }
        return Outcome.of(warnings, "its owner has brought the device up, for queue pairs " + first + " to " + last);
    }
}
