package io.rocecm.ernic.qp;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.OwnAddresses;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.device.Teardown;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.qp1.BringUp;
import io.rocecm.ernic.qp1.Qp1Rings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An opened device with all that the driver has set up on it.
 *
 * @param regions null without DMA memory
 * @param qp1 null unless we have brought the device up
 */
public record Driver(
        Device device, @Nullable Regions regions, @Nullable Qp1Rings qp1) {
    private static final Duration PAUSE = Duration.ofMillis(1);
    private static final int MOST_NUMBERS_SHOWN = 32;

    /** Blocks for about the drain timeout, and only if live queue pairs are to be reset. */
    public static Driver open(Registers registers, Settings settings, @Nullable DmaMemory memory) throws IOException {
        if (memory != null && registers.generation() == Generation.V1) {
            long last = memory.busAddress() + memory.size() - 1;
            if (last >>> Integer.SIZE != 0) {
                throw new IOException("the DMA memory ends at 0x%x, but V1 has only 32 address bits".formatted(last));
            }
        }
        List<Integer> live = Device.enabledHere(registers, settings);
        if (!live.isEmpty() && !settings.resetLive()) {
            throw new IOException("queue pairs are still enabled (" + numbers(live) + "), by a program that crashed or"
                    + " that still uses them: have them reset, or choose other QPNs");
        }
        reset(live, registers, settings);

        boolean ours = memory != null && !isUsedByOthers(registers, settings);
        OwnAddresses addresses = new OwnAddresses(registers, settings, ours);
        DmaAllocator allocator = memory == null ? null : new DmaAllocator(memory);
        Device device = new Device(registers, settings, addresses, allocator);
        Regions regions = allocator == null ? null : new Regions(registers, allocator);
        if (regions != null) {
            regions.revokeLeftOvers();
        }
        if (ours && allocator != null) {
            Qp1Rings qp1 = BringUp.run(registers, allocator, settings, addresses);
            return new Driver(device, regions, qp1);
        }
        int highest = registers.get(registers.highestQpField());
        if (registers.isSet(Field.DEVICE_ENABLE) && highest > 0 && highest < settings.lastQpn()) {
            throw new IOException("the device's owner has enabled queue pairs up to " + highest + ", so QPNs up to "
                    + settings.lastQpn() + " cannot be used");
        }
        addresses.checkGiven();
        return new Driver(device, regions, null);
    }

    /** Stops a device that we have brought up, so that it no longer writes to our memory. */
    public void shutDown() {
        Registers registers = device.registers();
        Settings settings = device.settings();
        if (regions != null) {
            regions.close();
        }
        if (qp1 != null && !registers.isDead()) {
            new Teardown(registers.at(1), settings).reset();
            if (Device.enabledElsewhere(registers, settings).isEmpty()) {
                registers.change(Field.DEVICE_ENABLE, 0).write();
            }
        }
    }

    private static boolean isUsedByOthers(Registers registers, Settings settings) {
        List<Integer> others = Device.enabledElsewhere(registers, settings);
        if (!others.isEmpty()) {
            settings.warnings()
                    .accept("another program has enabled queue pairs (" + numbers(others)
                            + "), so the global registers and QP1 stay as it has set them");
        }
        return !others.isEmpty();
    }

    /** There is no loop yet, and so no clock: the wait is counted in pauses. */
    private static void reset(List<Integer> live, Registers registers, Settings settings) {
        long pausesLeft = settings.drainTimeout().dividedBy(PAUSE);
        for (int qpn : live) {
            Teardown teardown = new Teardown(registers.at(qpn), settings);
            while (!teardown.isDrained() && pausesLeft > 0) {
                pausesLeft--;
                LockSupport.parkNanos(PAUSE.toNanos());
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
