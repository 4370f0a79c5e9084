package io.rocecm.codec.frame;

import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.zip.CRC32;

/**
 * The invariant CRC that ends every packet: a CRC-32 in which the fields that switches and routers may change count as ones.
 *
 * <p>Each method takes the packet as a range of an array, from the first header covered up to the ICRC, which is left out.
 * The range must reach the end of the BTH, or {@link IndexOutOfBoundsException} is thrown. The array is not changed. The
 * methods are thread-safe, and computing allocates nothing after a thread's first call.
 */
public final class Icrc {
    /** Bytes on the wire. */
    public static final int SIZE = 4;

    /** The ICRC itself, which goes on the wire least significant byte first. */
    public static final Field VALUE = new Field("ICRC", "icrc", 0, 32, ByteOrder.LITTLE_ENDIAN, Format.HEX);

    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

    private Icrc() {}

    /** The ICRC of a RoCEv2 packet that starts with its IPv4 or IPv6 header. */
    public static int compute(byte[] bytes, int ipOffset, int length) {
        boolean ipv4 = Ipv4.VERSION.read(bytes, ipOffset) == 4;
        int udp = ipv4 ? Ipv4.headerSize(bytes, ipOffset) : Ipv6.SIZE;
        Scratch scratch = SCRATCH.get();
        scratch.load(bytes, ipOffset, length, Lrh.SIZE, udp + Udp.SIZE + Bth.SIZE);
        if (ipv4) {
            scratch.mask(Ipv4.TRAFFIC_CLASS, Lrh.SIZE);
            scratch.mask(Ipv4.HOP_LIMIT, Lrh.SIZE);
            scratch.mask(Ipv4.CHECKSUM, Lrh.SIZE);
        } else {
            scratch.mask(Ipv6.TRAFFIC_CLASS, Lrh.SIZE);
            scratch.mask(Ipv6.FLOW_LABEL, Lrh.SIZE);
            scratch.mask(Ipv6.HOP_LIMIT, Lrh.SIZE);
        }
        scratch.mask(Udp.CHECKSUM, Lrh.SIZE + udp);
        return scratch.finish(bytes, ipOffset + length);
    }

    /** The ICRC of a RoCEv1 packet that starts with its GRH. */
    public static int computeRoceV1(byte[] bytes, int grhOffset, int length) {
        Scratch scratch = SCRATCH.get();
        scratch.load(bytes, grhOffset, length, Lrh.SIZE, Grh.SIZE + Bth.SIZE);
        scratch.mask(Grh.TRAFFIC_CLASS, Lrh.SIZE);
        scratch.mask(Grh.FLOW_LABEL, Lrh.SIZE);
        scratch.mask(Grh.HOP_LIMIT, Lrh.SIZE);
        return scratch.finish(bytes, grhOffset + length);
    }

    /** The ICRC of a native InfiniBand packet that starts with its LRH, with or without a GRH. */
    public static int computeInfiniBand(byte[] bytes, int lrhOffset, int length) {
        if (Lrh.NEXT_HEADER.read(bytes, lrhOffset) == Lrh.NEXT_GRH) {
            // A router replaces the whole LRH, so all of it counts as ones.
            return computeRoceV1(bytes, lrhOffset + Lrh.SIZE, length - Lrh.SIZE);
        }
        Scratch scratch = SCRATCH.get();
        scratch.load(bytes, lrhOffset, length, 0, Lrh.SIZE + Bth.SIZE);
        scratch.mask(Lrh.VIRTUAL_LANE, 0);
        return scratch.finish(bytes, lrhOffset + length);
    }

    /**
     * The IPv4 identification that gives a RoCEv2 packet the ICRC {@code icrc}, whatever its header holds now.
     *
     * <p>A UDP socket does not show the identification. At most one value fits, and a damaged packet fits one by chance once
     * in 65,536. The cost is one CRC and at most 16 multiplications.
     */
    public static OptionalInt solveIdentification(byte[] bytes, int ipOffset, int length, int icrc) {
        if (Ipv4.VERSION.read(bytes, ipOffset) != 4) {
            throw new IllegalArgumentException(
                    "only IPv4 has an identification, not version " + Ipv4.VERSION.read(bytes, ipOffset));
        }
        // A CRC is linear: the two ICRCs differ by the CRC of the difference between the packets. Run backwards to the
        // identification, that must leave just the two bytes which entered there, the first one lowest.
        int difference =
                CrcRegister.rewind(compute(bytes, ipOffset, length) ^ icrc, length - Ipv4.IDENTIFICATION.offset());
        if (difference >>> 16 != 0) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(Ipv4.IDENTIFICATION.readInt(bytes, ipOffset) ^ (Integer.reverseBytes(difference) >>> 16));
    }

    /**
     * One thread's copy of the start of a packet, in which variant fields are masked. A call to {@link CRC32} costs as
     * much for a few headers as for a whole CM message, so the copy has room for one.
     */
    private static final class Scratch {
        private final CRC32 crc = new CRC32();
        private final byte[] copy = new byte[512];
        private int used;
        private int restOffset;

        void load(byte[] bytes, int offset, int length, int leadingOnes, int headersLength) {
            Objects.checkFromIndexSize(0, headersLength, length);
            int copied = Math.min(length, copy.length - leadingOnes);
            Arrays.fill(copy, 0, leadingOnes, (byte) 0xFF);
            System.arraycopy(bytes, offset, copy, leadingOnes, copied);
            used = leadingOnes + copied;
            restOffset = offset + copied;
            // FECN, BECN and the six reserved bits beside them.
            copy[leadingOnes + headersLength - Bth.SIZE + Bth.FECN.offset()] = (byte) 0xFF;
        }

        /** No variant field touches more than three bytes. */
        void mask(Field field, int headerOffset) {
            int at = headerOffset + field.offset();
            int ones = -1 << -field.width() >>> (field.position() & 7);
            copy[at] |= (byte) (ones >> 24);
            copy[at + 1] |= (byte) (ones >> 16);
            copy[at + 2] |= (byte) (ones >> 8);
        }

        int finish(byte[] bytes, int end) {
            crc.reset();
            crc.update(copy, 0, used);
            if (restOffset < end) {
                crc.update(bytes, restOffset, end - restOffset);
            }
            return (int) crc.getValue();
        }
    }
}
