package io.rocecm.host.doctor;

import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.host.DmaRegion;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how the IP was built, by writing to registers that are not in use and then restoring them. Each test gives
 * nothing if all is well.
 *
 * @param free the queue pairs that may be written, of which there is at least one
 */
record ReadBack(RegisterWindow window, RegisterMap map, List<Integer> free) {
    private static final int PATTERN = 0xA5C3_96E0;
    private static final int ALL_BITS = -1;
    /** An address of 40 bits has only these in its high word. */
    private static final int LOW_BYTE = 0xFF;

    Optional<Outcome> queuePairs(int firstQpn) {
        for (int qpn : free) {
            int offset = map.offset(Register.MACDESADDLSB, qpn);
            if (!keeps(offset, ALL_BITS)) {
                return failed("queue pair " + qpn + " does not keep what is written to it: "
                        + (qpn == free.get(0)
                                ? "check --generation, --qpns, the address in --device, and the IP's clock and reset"
                                : fewer(firstQpn, qpn - 1)));
            }
            // A small build may ignore the high bits of an offset, so that its queue pairs seem to repeat.
            int period = Integer.highestOneBit(qpn - 1);
            if (shows(offset, ALL_BITS, map.offset(Register.MACDESADDLSB, qpn - period))) {
                return failed("queue pair %s has the same registers as queue pair %s: %s"
                        .formatted(qpn, qpn - period, fewer(firstQpn, period)));
            }
        }
        return Optional.empty();
    }

    private static String fewer(int firstQpn, int lastQpn) {
        return "the IP was built with fewer, so give --qpns " + firstQpn + "-" + lastQpn;
    }

    Optional<Outcome> regionTable() {
        int last = map.regions() - 1;
        boolean unused = last >= 0 && RegionTable.length(new Registers(window, map, null).at(last)) == 0;
        return unused && !keeps(map.offset(Register.MR_VIRTUAL, last), ALL_BITS)
                ? failed("the memory-region table has fewer than " + map.regions()
                        + " entries: give --regions, which the device tree has as xlnx,num-pd")
                : Optional.empty();
    }

    /** A V1 has no high words for its addresses, which is all that tells it from a V3 that is not set up. */
    Optional<Outcome> highWords(@Nullable DmaRegion dma) {
        int qpn = free.get(0);
        if (map.generation() == Generation.V1) {
            int high = new RegisterMap(Generation.V3, map.globalBase()).offset(Register.SQBAMSB, qpn);
            // No generation has a register here, so only plain memory keeps this word too.
            int gap = map.sizeFor(qpn) - Integer.BYTES;
            return keeps(high, LOW_BYTE) && !keeps(gap, LOW_BYTE)
                    ? failed("its addresses have high words, which a V1 lacks: give --generation v3")
                    : Optional.empty();
        }
        if (keeps(map.offset(Register.SQBAMSB, qpn), LOW_BYTE)) {
            return Optional.empty();
        }
        String narrow = "the high words of addresses keep nothing: the IP is a V1 (--generation v1) or has 32-bit"
                + " addresses, so its memory must lie below 4 GiB";
        return dma != null && (dma.busAddress() + dma.size() - 1) >>> Integer.SIZE != 0
                ? failed(narrow)
                : Optional.of(Outcome.warned(narrow));
    }

    private static Optional<Outcome> failed(String message) {
        return Optional.of(Outcome.failed(message));
    }

    private boolean keeps(int offset, int bits) {
        return shows(offset, bits, offset);
    }

    /** Whether what is written at one offset can be read at another. */
    private boolean shows(int written, int bits, int read) {
        int original = window.read(written);
        try {
            return IntStream.of(PATTERN & bits, ~PATTERN & bits).allMatch(pattern -> {
                window.write(written, pattern);
                // A bus with nothing behind it may give back the last word that it carried.
                window.read(map.offset(Register.XRNICCONF, 0));
                return window.read(read) == pattern;
            });
        } finally {
            window.write(written, original);
        }
    }
}
