package io.rocecm.ernic.map;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.SlotFormat;
import java.util.Arrays;

/** The contents of QP1's receive slots. They have no length, and it is not known whether they keep the ICRC. */
public final class Slots {
    private static final int IPV4_LEAD = Ipv6.SIZE - Ipv4.SIZE;
    private static final int ETHER_TYPE = 12;

    private Slots() {}

    public static SlotFormat usualFormat(Generation generation) {
        return generation == Generation.V1 ? SlotFormat.ETHERNET : SlotFormat.GRH;
    }

    /** The offset of a word that no packet leaves zero: it has the EtherType, or the UDP ports. */
    public static int marker(SlotFormat format) {
        return format == SlotFormat.ETHERNET ? ETHER_TYPE : Ipv6.SIZE;
    }

    /** The device has checked the ICRC, so the frame gets the right one. */
    public static Decoded<Frame> decode(SlotFormat format, byte[] slot) {
        if (format == SlotFormat.ETHERNET) {
            return Frame.decodeEthernetWithoutIcrc(slot);
        }
        boolean ipv4 = Arrays.equals(slot, 0, IPV4_LEAD, new byte[IPV4_LEAD], 0, IPV4_LEAD);
        return Frame.decodeIpWithoutIcrc(ipv4 ? Arrays.copyOfRange(slot, IPV4_LEAD, slot.length) : slot);
    }

    public static byte[] encode(SlotFormat format, Frame frame) {
        if (format == SlotFormat.ETHERNET) {
            return frame.ethernet().isPresent()
                    ? frame.toBytesWithoutIcrc()
                    : frame.toBuilder().ethernet(Mac.ZERO, Mac.ZERO).build().toBytesWithoutIcrc();
        }
        byte[] packet = frame.toBuilder().withoutEthernet().build().toBytesWithoutIcrc();
        int lead = frame.ip() instanceof Ipv4 ? IPV4_LEAD : 0;
        byte[] slot = new byte[lead + packet.length];
        System.arraycopy(packet, 0, slot, lead, packet.length);
        return slot;
    }
}
