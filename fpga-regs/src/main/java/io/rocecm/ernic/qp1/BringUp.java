package io.rocecm.ernic.qp1;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets up the global registers and QP1 in the product guide's order, with the sizes that the vendor's drivers use. */
public final class BringUp {
    private static final int FEWEST_FATAL_ENTRIES = 64;

    /** Buffers that only the device uses. A pool without {@code bytesField} has entries of a fixed size. */
    private record Pool(
            Register base, Field countField, @Nullable Field bytesField, int count, int bytesEach) {
        long bytes() {
            return DmaAllocator.rounded((long) count * bytesEach);
        }
    }

    private BringUp() {}

    /** Allocates first, so that too little memory leaves the device as it was. */
    public static Qp1Rings run(Device opened, DmaAllocator allocator) {
        Registers device = opened.registers();
        Settings settings = opened.settings();
        List<Pool> pools = pools(device.generation(), settings);
        long poolBytes = pools.stream().mapToLong(Pool::bytes).sum();
        long next = allocator.allocate(poolBytes, "the device's own buffers").address();
        Qp1Rings qp1 = Qp1Rings.allocate(opened, allocator);

        qp1.stopIfUsed();
        if (device.isSet(Field.DEVICE_ENABLE)) {
            device.change(Field.DEVICE_ENABLE, 0).write();
        }
        for (Pool pool : pools) {
            device.writeAddress(pool.base, next);
            Registers.Word size = device.with(pool.countField, pool.count);
            (pool.bytesField == null ? size : size.and(pool.bytesField, pool.bytesEach)).write();
            next += pool.bytes();
        }
        device.write(Register.INTEN, settings.profile().interrupts());
        device.change(Field.SOFTWARE_OVERRIDE, 0)
                .and(Field.RETRIES_NOT_FATAL, false)
                .and(Field.TIMER_BASE, timerBase(settings.clockMegahertz()))
                .write();
        opened.addresses().writeGiven();
        // The guide wants an address in place first. If none was given, the first route brings it, and enables.
        device.with(Field.ERROR_BUFFER_ENABLE, 1)
                .and(Field.DEVICE_ENABLE, !settings.addresses().isEmpty())
                .and(Field.HIGHEST_QP, settings.lastQpn())
                .and(Field.UDP_SOURCE_PORT, settings.profile().udpSourcePort())
                .write();
        if (Register.QP_COUNT.existsIn(device.generation())) {
            device.with(Field.HIGHEST_QP_V4, settings.lastQpn()).write();
        }
        qp1.enable();
        return qp1;
    }

    /** Whether the device still runs as an earlier {@link #run} over this memory has left it. */
    public static boolean runsIn(DmaMemory memory, Registers device) {
        return device.at(1).isSet(Field.ENABLE)
                && Rings.lieIn(memory, device.at(1))
                && memory.contains(device.readAddress(Register.DATBUFBA), 1);
    }

    /** Goes on with such a device. It writes nothing, and the sizes are those in the registers. */
    public static Qp1Rings inherit(Device opened, DmaAllocator allocator) {
        Registers device = opened.registers();
        for (Pool pool : pools(device.generation(), opened.settings())) {
            long bytesEach = pool.bytesField == null ? pool.bytesEach : device.get(pool.bytesField);
            allocator.keep(device.readAddress(pool.base), device.get(pool.countField) * bytesEach);
        }
        return Qp1Rings.inherit(opened, allocator);
    }

    /** The power of two of clock cycles that first reaches 4.096 us. */
    private static int timerBase(int megahertz) {
        int cycles = (4096 * megahertz + 999) / 1000;
        return Integer.SIZE - Integer.numberOfLeadingZeros(cycles - 1);
    }

    private static List<Pool> pools(Generation generation, Settings settings) {
        int fatalEntries = Math.max(FEWEST_FATAL_ENTRIES, settings.lastQpn());
        int retransmit = settings.retransmitBuffers();
        List<Pool> all = List.of(
                new Pool(Register.DATBUFBA, Field.RETRANSMIT_COUNT, Field.RETRANSMIT_BYTES, retransmit, 4096),
                new Pool(Register.ERRBUFBA, Field.ERROR_BUFFER_COUNT, Field.ERROR_BUFFER_BYTES, 64, 256),
                new Pool(Register.RESPERRPKTBA, Field.RESPONSE_ERROR_COUNT, Field.RESPONSE_ERROR_BYTES, 64, 256),
                new Pool(Register.IPKTERRQBA, Field.FATAL_QUEUE_ENTRIES, null, fatalEntries, FatalQueue.ENTRY_BYTES),
                new Pool(Register.TX_HEADER_BASE, Field.TX_HEADER_COUNT, Field.TX_HEADER_BYTES, 128, 128),
                new Pool(Register.TX_SGL_BASE, Field.TX_SGL_COUNT, Field.TX_SGL_BYTES, 256, 64),
                new Pool(Register.BYPASS_BASE, Field.BYPASS_COUNT, Field.BYPASS_BYTES, 32, 512),
                // The size of these entries is not known, so they get ample room.
                new Pool(Register.OUT_ERRQ_BASE, Field.OUT_ERROR_ENTRIES, null, 64, 256));
        // Only V1's driver sets up the last four.
        return generation == Generation.V1 ? all : all.subList(0, 4);
    }
}
