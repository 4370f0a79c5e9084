package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;

/** The MTU of one flow, and what follows from it. */
final class PacketSizes {
    /** The agreed one, or else the size at which the first long message was cut. */
    int mtu;

    /** The largest payload of a request, and the position of the first of that size. */
    int largest;

    long largestAt;

    PacketSizes(int mtu) {
        this.mtu = mtu;
    }

    /** Whether the payload suits the MTU. If that is unknown, a packet that is {@code surelyOwn} may show it. */
    boolean fits(Packet packet, boolean surelyOwn) {
        int length = packet.payloadLength();
        boolean full = !packet.opcode().endsMessage();
        if (mtu != Offer.UNKNOWN) {
            return full ? length == mtu : length <= mtu;
        }
        boolean anMtu =
                length >= Mtu.MTU_256.bytes() && length <= Mtu.MTU_4096.bytes() && Integer.bitCount(length) == 1;
        if (full && anMtu && surelyOwn) {
            mtu = length;
        }
        return anMtu || !full;
    }

    void noteNewRequest(Packet packet, long position) {
        if (packet.payloadLength() > largest) {
            largest = packet.payloadLength();
            largestAt = position;
        }
    }

    /** How many PSNs a request takes, at least. A READ takes one for each packet of its response. */
    long span(Packet request) {
        return isRead(request) && mtu != Offer.UNKNOWN
                ? Math.max((request.get(Layer.RETH, Reth.LENGTH) + mtu - 1) / mtu, 1)
                : 1;
    }

    /** Whether {@link #span} is exact. */
    boolean knowsSpan(Packet request) {
        return !isRead(request)
                || (request.has(Layer.RETH)
                        && (mtu != Offer.UNKNOWN || request.get(Layer.RETH, Reth.LENGTH) <= Mtu.MTU_256.bytes()));
    }

    private static boolean isRead(Packet request) {
        return request.opcode().operation() == Opcode.Operation.READ_REQUEST;
    }
}
