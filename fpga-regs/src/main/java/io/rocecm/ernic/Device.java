package io.rocecm.ernic;

import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Registers;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An opened device: what all its queue pairs share.
 *
 * @param allocator null if the rings belong to someone else
 * @param regions null whenever the allocator is
 * @param qp1 null unless we have brought the device up
 */
record Device(
        Registers registers,
        Settings settings,
        OwnAddresses addresses,
        @Nullable DmaAllocator allocator,
        @Nullable Regions regions,
        @Nullable Qp1Rings qp1) {

    static final String DEAD = "the registers read as all ones: the FPGA is not programmed, is held in reset,"
            + " has left the bus, or is at another address";

    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MOST_NUMBERS_SHOWN = 32;

    static void checkAlive(Registers registers) {
        if (registers.isDead()) {
            throw new IllegalStateException(DEAD);
        }
    }

    /** Where a device that someone else has brought up ends, or else the generation's highest. */
    static int defaultLastQpn(Registers registers, int firstQpn, boolean broughtUpByUs) {
        int highest = registers.get(registers.highestQpField());
        int most = registers.generation().maxQpn();
        boolean set = !broughtUpByUs && registers.isSet(Field.DEVICE_ENABLE) && highest >= firstQpn;
        return set ? Math.min(highest, most) : most;
    }

    /** Blocks for at most the drain timeout, and only if live queue pairs are to be reset. */
    static Device open(Registers registers, Settings settings, @Nullable DmaMemory memory) throws IOException {
        if (memory != null && registers.generation() == Generation.V1) {
            long last = memory.busAddress() + memory.size() - 1;
            if (last >>> Integer.SIZE != 0) {
                throw new IOException("the DMA memory ends at 0x%x, but V1 has only 32 address bits".formatted(last));
            }
        }
        List<Integer> live = enabled(registers, IntStream.rangeClosed(settings.firstQpn(), settings.lastQpn()));
        if (!live.isEmpty() && !settings.resetLive()) {
            throw new IOException("queue pairs are still enabled (" + numbers(live) + "), by a program that crashed or"
                    + " that still uses them: have them reset, or choose other QPNs");
        }
        reset(live, registers, settings);

        boolean ours = memory != null && !isUsedByOthers(registers, settings);
        OwnAddresses addresses = new OwnAddresses(registers, settings, ours);
        DmaAllocator allocator = memory == null ? null : new DmaAllocator(memory);
        Regions regions = allocator == null ? null : new Regions(registers, allocator);
        if (regions != null) {
            regions.revokeLeftOvers();
        }
        if (ours && allocator != null) {
            Qp1Rings qp1 = BringUp.run(registers, allocator, settings, addresses);
            return new Device(registers, settings, addresses, allocator, regions, qp1);
        }
        int highest = registers.get(registers.highestQpField());
        if (registers.isSet(Field.DEVICE_ENABLE) && highest > 0 && highest < settings.lastQpn()) {
            throw new IOException("the device's owner has enabled queue pairs up to " + highest + ", so QPNs up to "
                    + settings.lastQpn() + " cannot be used");
        }
        addresses.checkGiven();
        return new Device(registers, settings, addresses, allocator, regions, null);
    }

    /** Stops a device that we have brought up, so that it no longer writes to our memory. */
    void shutDown() {
        if (regions != null) {
            regions.close();
        }
        if (qp1 != null && !registers.isDead()) {
            new Teardown(registers.at(1), settings).reset();
            if (enabledElsewhere(registers, settings).isEmpty()) {
                registers.change(Field.DEVICE_ENABLE, 0).write();
            }
        }
    }

    private static boolean isUsedByOthers(Registers registers, Settings settings) {
        List<Integer> others = enabledElsewhere(registers, settings);
        if (!others.isEmpty()) {
            settings.warnings()
                    .accept("another program has enabled queue pairs (" + numbers(others)
                            + "), so the global registers and QP1 stay as it has set them");
        }
        return !others.isEmpty();
    }

    static List<Integer> enabledElsewhere(Registers registers, Settings settings) {
        int highest = registers.isSet(Field.DEVICE_ENABLE) ? registers.get(registers.highestQpField()) : 0;
        return enabled(
                registers,
                IntStream.rangeClosed(2, Math.min(highest, registers.lastQpnInWindow()))
                        .filter(qpn -> qpn < settings.firstQpn() || qpn > settings.lastQpn()));
    }

    private static List<Integer> enabled(Registers registers, IntStream qpns) {
        return qpns.filter(qpn -> registers.at(qpn).isSet(Field.ENABLE)).boxed().toList();
    }

    private static void reset(List<Integer> live, Registers registers, Settings settings) {
        long deadline = System.nanoTime() + settings.drainTimeout().toNanos();
        for (int qpn : live) {
            Teardown teardown = new Teardown(registers.at(qpn), settings);
            while (!teardown.isDrained() && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            teardown.finish();
        }
    }

    private static String numbers(List<Integer> qpns) {
        String shown =
                qpns.stream().limit(MOST_NUMBERS_SHOWN).map(String::valueOf).collect(Collectors.joining(", "));
        return qpns.size() > MOST_NUMBERS_SHOWN
                ? shown + " and " + (qpns.size() - MOST_NUMBERS_SHOWN) + " more"
                : shown;
    }
}
