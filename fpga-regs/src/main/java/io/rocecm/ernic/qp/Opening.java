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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A device before the driver has taken it: the checks that it must pass, and the way to take it afresh. */
public record Opening(
        Registers registers, Settings settings, @Nullable DmaMemory memory) {
    public static final String QP1_IS_TAKEN = "QP1 belongs to the other program that is using this device";

    private static final Duration PAUSE = Duration.ofMillis(1);
    private static final int MOST_NUMBERS_SHOWN = 32;

    public Opening {
        if (memory != null && registers.generation() == Generation.V1) {
            long last = memory.busAddress() + memory.size() - 1;
            if (last >>> Integer.SIZE != 0) {
                throw new IllegalArgumentException(
                        "the DMA memory ends at 0x%x, but V1 has only 32 address bits".formatted(last));
            }
        }
    }

    /** Keeps nothing of an earlier process. Blocks for about the drain timeout, and only to reset live queue pairs. */
    public Driver afresh() {
        List<Integer> live = Device.enabledHere(registers, settings);
        checkMayReset(live);
        reset(live, settings.drainTimeout());

        List<Integer> others = Device.enabledElsewhere(registers, settings);
        boolean ours = memory != null && others.isEmpty();
        Device device = device(ours);
        warnOf(others);
        DmaAllocator allocator = device.allocator();
        Regions regions = allocator == null ? null : new Regions(registers, allocator, settings.random());
        if (regions != null) {
            regions.startEmpty(ours);
        }
        if (ours && allocator != null) {
            return new Driver(device, regions, BringUp.run(device, allocator));
        }
        checkFits(device);
        return new Driver(device, regions, null);
    }

    /** @param ours whether the global registers are the driver's to write */
    Device device(boolean ours) {
        return new Device(
                registers,
                settings,
                new OwnAddresses(registers, settings, ours),
                memory == null ? null : new DmaAllocator(memory));
    }

    void checkMayReset(List<Integer> live) {
        if (!live.isEmpty() && !settings.resetLive()) {
            throw new IllegalStateException(
                    "queue pairs are still enabled (" + numbers(live) + "), by a program that crashed or"
                            + " that still uses them: have them reset, or choose other QPNs");
        }
    }

    /** Compares the settings with global registers that are to stay as they are. */
    void checkFits(Device device) {
        int highest = registers.get(registers.highestQpField());
        if (registers.isSet(Field.DEVICE_ENABLE) && highest > 0 && highest < settings.lastQpn()) {
            throw new IllegalStateException("the device's owner has enabled queue pairs up to " + highest
                    + ", so QPNs up to " + settings.lastQpn() + " cannot be used");
        }
        device.addresses().checkGiven();
    }

    void warnOf(List<Integer> others) {
        if (memory != null && !others.isEmpty()) {
            settings.warnings()
                    .accept("another program has enabled queue pairs (" + numbers(others)
                            + "), so the global registers and QP1 stay as it has set them");
        }
    }

    /** There may be no loop yet, and so no clock: the wait for them to drain is counted in pauses. */
    void reset(List<Integer> qpns, Duration patience) {
        long pausesLeft = patience.dividedBy(PAUSE);
        for (int qpn : qpns) {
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
