package io.rocecm.ernic.qp;

import io.rocecm.api.QueuePairPort.Survivor;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.data.Ledger;
import io.rocecm.ernic.data.Region;
import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.device.Teardown;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.qp1.BringUp;
import io.rocecm.ernic.qp1.Qp1Rings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes a device as an earlier process has left it, killed at any write. The constructor only reads, and throws
 * {@link IllegalStateException} if the device cannot be taken; {@link #carryOut} does the writing.
 */
public final class Adoption {
    /** What becomes of the global registers and QP1. */
    private enum SetUp {
        /** No queue pair depends on them, so they are written again from the settings. */
        RENEWED,
        INHERITED,
        /** They are another program's. */
        FOREIGN
    }

    /** The driver, and the memory regions that it has found. */
    public record Outcome(Driver driver, List<Region> regions) {}

    private final Opening opening;
    private final Registers registers;
    private final Settings settings;
    private final List<Survivor> survivors;
    private final Map<Integer, Survivor> live = new TreeMap<>();
    private final List<Integer> strangers;
    private final List<Integer> others;
    private final boolean hasLedger;
    private final SetUp setUp;
    private final Device device;

    public Adoption(Opening opening, List<Survivor> survivors, boolean needsQp1) {
        this.opening = opening;
        this.survivors = survivors;
        registers = opening.registers();
        settings = opening.settings();
        registers.checkAlive();
        DmaMemory memory = opening.memory();
        hasLedger = memory != null && !isFresh() && Ledger.isIn(memory);
        survivors.stream().filter(this::isLive).forEach(survivor -> live.put(qpn(survivor), survivor));
        live.values().forEach(this::checkWithinReach);
        strangers = Device.enabledHere(registers, settings).stream()
                .filter(qpn -> !live.containsKey(qpn))
                .toList();
        opening.checkMayReset(strangers);

        others = Device.enabledElsewhere(registers, settings);
        if (memory != null && live.isEmpty() && others.isEmpty()) {
            setUp = SetUp.RENEWED;
        } else {
            setUp = memory != null && hasLedger && BringUp.runsIn(memory, registers) ? SetUp.INHERITED : SetUp.FOREIGN;
        }
        if (needsQp1 && setUp == SetUp.FOREIGN) {
            throw new IllegalStateException(Opening.QP1_IS_TAKEN);
        }
        device = opening.device(setUp != SetUp.FOREIGN);
        if (setUp == SetUp.INHERITED) {
            device.addresses().inherit(this::isInUse);
        }
        if (setUp != SetUp.RENEWED) {
            opening.checkFits(device);
        }
    }

    /** Their rings are safe only once {@link QueuePairs#inherit} has kept them, so nothing may be allocated before. */
    public Collection<Survivor> live() {
        return live.values();
    }

    public Outcome carryOut() {
        finishInterruptedWork();
        DmaAllocator allocator = device.allocator();
        if (allocator == null) {
            return new Outcome(new Driver(device, null, null), List.of());
        }
        Regions regions = new Regions(registers, allocator, settings.random());
        List<Region> found = List.of();
        if (hasLedger) {
            found = regions.inherit();
        } else {
            regions.startEmpty(true);
        }
        return new Outcome(new Driver(device, regions, takeSetUp(allocator)), found);
    }

    private @Nullable Qp1Rings takeSetUp(DmaAllocator allocator) {
        return switch (setUp) {
            case RENEWED -> BringUp.run(device, allocator);
            case INHERITED -> {
                device.addresses().takeGiven();
                yield BringUp.inherit(device, allocator);
            }
            case FOREIGN -> {
                opening.warnOf(others);
                yield null;
            }
        };
    }

    /** A survivor that is disabled may be halfway through its set-up or its reset, with software override still on. */
    private void finishInterruptedWork() {
        if (!survivors.isEmpty() && registers.isSet(Field.SOFTWARE_OVERRIDE)) {
            registers.change(Field.SOFTWARE_OVERRIDE, 0).write();
        }
        for (Survivor survivor : survivors) {
            Registers queuePair = registers.at(qpn(survivor));
            if (isOurs(queuePair.index()) && !queuePair.isSet(Field.ENABLE)) {
                new Teardown(queuePair, settings).resume();
            }
        }
        // This is the loop, which must not wait. They have had the whole restart to drain.
        opening.reset(strangers, Duration.ZERO);
    }

    /** After a reset of the device, whatever its memory still holds is void. */
    private boolean isFresh() {
        return !registers.isSet(Field.DEVICE_ENABLE) && !registers.at(1).isSet(Field.SQ_DEPTH);
    }

    private boolean isLive(Survivor survivor) {
        int qpn = qpn(survivor);
        return qpn > 1
                && qpn <= registers.lastQpnInWindow()
                && Peer.isServed(registers.at(qpn), survivor.queuePair(), survivor.route());
    }

    private void checkWithinReach(Survivor survivor) {
        int qpn = qpn(survivor);
        if (!isOurs(qpn)) {
            throw new IllegalStateException(
                    "queue pair %s is live and in the journal, but the QPNs are now %s to %s: give those that it had"
                            .formatted(qpn, settings.firstQpn(), settings.lastQpn()));
        }
        RingUse use = RingUse.of(survivor).orElse(RingUse.NO_DMA);
        DmaMemory memory = opening.memory();
        boolean reached =
                memory != null && hasLedger && (use == RingUse.LENT || Rings.lieIn(memory, registers.at(qpn)));
        if (use != RingUse.NO_DMA && !reached) {
            throw new IllegalStateException(
                    "queue pair " + qpn + " is live, but runs in other DMA memory: give the memory that it had");
        }
    }

    private boolean isInUse(InetAddress own) {
        return !others.isEmpty()
                || live.values().stream()
                        .anyMatch(survivor -> survivor.route().local().equals(own));
    }

    private boolean isOurs(int qpn) {
        return qpn >= settings.firstQpn() && qpn <= settings.lastQpn();
    }

    private static int qpn(Survivor survivor) {
        return survivor.queuePair().localQpn();
    }
}
