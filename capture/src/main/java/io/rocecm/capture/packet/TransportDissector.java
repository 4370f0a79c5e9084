package io.rocecm.capture.packet;

import io.rocecm.codec.Field;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.HeaderBits;

/** The part of dissection that starts at the BTH: extension headers, the ICRC and the MAD. */
final class TransportDissector {
    private static final int CM_HEADERS_BYTES = Bth.SIZE + Deth.SIZE;
    private static final int CNP_RESERVED_BYTES = 16;
    private static final int PARTITION_MASK = 0x7FFF;

    private final Packet packet;

    TransportDissector(Packet packet) {
        this.packet = packet;
    }

    /** Whether a UD send with the CM's Q_Key and class starts at {@code bth}, wherever it is addressed. */
    boolean isUnmistakablyCm(int bth) {
        byte[] bytes = packet.bytes();
        int mad = bth + CM_HEADERS_BYTES;
        return mad + 2 <= packet.end
                && Bth.OPCODE.read(bytes, bth) == Opcode.UD_SEND_ONLY.code()
                && Deth.QUEUE_KEY.readInt(bytes, bth + Bth.SIZE) == Deth.CM_QUEUE_KEY
                && MadHeader.BASE_VERSION.read(bytes, mad) == MadHeader.MAD_BASE_VERSION
                && MadHeader.MANAGEMENT_CLASS.read(bytes, mad) == MadHeader.CM_CLASS;
    }

    /** Dissects a packet whose outer headers say that it ends, ICRC included, at {@code declaredEnd}. */
    void dissect(Encapsulation encapsulation, int bth, int declaredEnd) {
        boolean snapped = packet.missingBytes > 0;
        boolean trailer = packet.end > declaredEnd;
        int end = Math.max(declaredEnd, bth);
        packet.encapsulation = encapsulation;
        packet.missingBytes = Math.max(end - packet.end, 0);
        packet.end = Math.min(packet.end, end);
        if (!packet.mark(Layer.BTH, bth, Bth.SIZE)) {
            packet.kind = Packet.Kind.UNREADABLE;
            packet.icrcState = packet.isCut() ? IcrcState.NOT_CAPTURED : IcrcState.ABSENT;
            packet.flagIf(end < bth + Bth.SIZE, Defect.LENGTH);
            return;
        }
        packet.kind = Packet.Kind.TRANSPORT;
        int first = readBth(bth);
        Opcode opcode = packet.opcode();
        int payload = bth + Bth.SIZE + opcode.headersSize();
        int icrc = end - Icrc.SIZE;
        boolean cm = isCm(opcode, bth, payload);
        // Where the payload's size is fixed, it shows that the lengths were worked out before the ICRC was added.
        boolean uncounted = end == payload + (cm ? Mad.SIZE : 0) && (packet.isCut() || !hasValidIcrcAt(icrc));
        if (uncounted) {
            icrc = end;
            packet.flagIf(trailer || packet.frame().linkTypeCode() >= 0, Defect.ICRC_NOT_COUNTED);
        }
        int padding = HeaderBits.in(first, Bth.PAD_COUNT);
        packet.flagIf(icrc - padding < payload, Defect.LENGTH);
        packet.flagIf(HeaderBits.in(first, Bth.VERSION) != 0, Defect.TRANSPORT_VERSION);
        packet.flagIf(
                packet.destinationQp() == Bth.CM_QP
                        && opcode.transport() != Opcode.Transport.UD
                        && opcode.transport() != Opcode.Transport.CNP,
                Defect.OPCODE);
        markExtensions(opcode, bth);
        markPayload(payload, icrc - padding);
        checkIcrc(icrc, snapped);
        if (cm) {
            dissectCm(payload);
        }
    }

    /** Returns the first four bytes. */
    private int readBth(int bth) {
        int first = HeaderBits.int32(packet.bytes(), bth);
        packet.opcode = Opcode.of(HeaderBits.in(first, Bth.OPCODE));
        packet.destinationQp = HeaderBits.read(packet.bytes(), bth, Bth.DESTINATION_QP);
        packet.psn = HeaderBits.read(packet.bytes(), bth, Bth.PSN);
        return first;
    }

    /** The ICRC goes on the wire with its lowest byte first. */
    private boolean readIcrc(int at) {
        boolean captured = packet.mark(Layer.ICRC, at, Icrc.SIZE);
        packet.icrc = captured ? Integer.reverseBytes(HeaderBits.int32(packet.bytes(), at)) : 0;
        return captured;
    }

    /** Hex from the BTH on has no length field, so the opcode must tell whether it ends with an ICRC. */
    void fromBareBth(int bth) {
        int end = packet.end;
        if (packet.mark(Layer.BTH, bth, Bth.SIZE)) {
            int padding = HeaderBits.in(readBth(bth), Bth.PAD_COUNT);
            Opcode opcode = packet.opcode();
            int payload = bth + Bth.SIZE + opcode.headersSize();
            markExtensions(opcode, bth);

            int icrc = payload + likelyPayloadLength(opcode, bth, end - payload - padding) + padding;
            end = Math.max(end, icrc + Icrc.SIZE);
        }
        dissect(Encapsulation.UNKNOWN, bth, end);
    }

    private int likelyPayloadLength(Opcode opcode, int bth, int rest) {
        if (isCm(opcode, bth, bth + Bth.SIZE + opcode.headersSize())) {
            return Mad.SIZE;
        }
        if (!opcode.endsMessage() && Integer.bitCount(rest) == 1 && rest >= Mtu.MTU_256.bytes()) {
            return rest;
        }
        return switch (opcode.operation()) {
            case CONGESTION_NOTIFICATION -> CNP_RESERVED_BYTES;
            case WRITE_ONLY, WRITE_ONLY_WITH_IMMEDIATE ->
                (int) Math.min(packet.get(Layer.RETH, Reth.LENGTH), Mtu.MTU_4096.bytes());
            default -> Math.max(rest - Icrc.SIZE, 0);
        };
    }

    void fromBareMad(int mad) {
        packet.opcode = Opcode.UD_SEND_ONLY;
        boolean withIcrc = packet.end == mad + Mad.SIZE + Icrc.SIZE;
        packet.missingBytes = Math.max(mad + Mad.SIZE - packet.end, 0);
        markPayload(mad, withIcrc ? mad + Mad.SIZE : packet.end + packet.missingBytes);
        if (withIcrc) {
            readIcrc(mad + Mad.SIZE);
            packet.icrcState = IcrcState.UNCHECKED;
        } else if (packet.isCut()) {
            packet.icrcState = IcrcState.NOT_CAPTURED;
        }
        dissectCm(mad);
    }

    private boolean isCm(Opcode opcode, int bth, int mad) {
        if (opcode.transport() != Opcode.Transport.UD || opcode.operation() == Opcode.Operation.UNKNOWN) {
            return false;
        }
        if (packet.destinationQp() != Bth.CM_QP) {
            return isUnmistakablyCm(bth);
        }
        // InfiniBand's QP 1 serves many classes. On Ethernet it serves the CM alone, so another class is a mistake.
        return packet.encapsulation != Encapsulation.INFINIBAND
                || (mad + 2 <= packet.end
                        && MadHeader.MANAGEMENT_CLASS.read(packet.bytes(), mad) == MadHeader.CM_CLASS);
    }

    private void markExtensions(Opcode opcode, int bth) {
        int at = bth + Bth.SIZE;
        for (int i = 0; at < bth + Bth.SIZE + opcode.headersSize(); i++) {
            ExtensionHeader header = opcode.headers().get(i);
            switch (header) {
                case DETH -> packet.mark(Layer.DETH, at, Deth.SIZE);
                case RETH -> packet.mark(Layer.RETH, at, Reth.SIZE);
                case AETH -> packet.mark(Layer.AETH, at, Aeth.SIZE);
                default -> {}
            }
            at += header.size();
        }
    }

    private void markPayload(int start, int end) {
        packet.payloadLength = Math.max(end - start, 0);
        if (end > start) {
            packet.mark(Layer.PAYLOAD, start, 1);
        }
    }

    private void checkIcrc(int at, boolean snapped) {
        boolean computable = isComputable(at);
        packet.expectedIcrc = computable ? computeIcrc(at) : 0;
        if (at >= packet.offset(Layer.BTH) + Bth.SIZE && readIcrc(at)) {
            IcrcState checked = packet.icrc() == packet.expectedIcrc ? IcrcState.VALID : IcrcState.BAD;
            packet.icrcState = computable ? checked : IcrcState.UNCHECKED;
        } else if (!packet.isCut() || (at == packet.end && !snapped)) {
            packet.icrcState = IcrcState.ABSENT;
            packet.missingBytes = 0;
        } else {
            packet.icrcState = IcrcState.NOT_CAPTURED;
        }
    }

    private boolean hasValidIcrcAt(int at) {
        return isComputable(at) && computeIcrc(at) == Icrc.VALUE.readInt(packet.bytes(), at);
    }

    private boolean isComputable(int icrc) {
        boolean ipv6Extensions =
                packet.has(Layer.IPV6) && packet.offset(Layer.UDP) != packet.offset(Layer.IPV6) + Ipv6.SIZE;
        return packet.encapsulation != Encapsulation.UNKNOWN
                && !ipv6Extensions
                && icrc <= packet.end
                && icrc >= packet.offset(Layer.BTH) + Bth.SIZE;
    }

    private int computeIcrc(int at) {
        byte[] bytes = packet.bytes();
        if (packet.encapsulation == Encapsulation.ROCE_V2) {
            int ip = packet.offset(packet.ipLayer());
            return Icrc.compute(bytes, ip, at - ip);
        }
        if (packet.encapsulation == Encapsulation.ROCE_V1) {
            return Icrc.computeRoceV1(bytes, packet.offset(Layer.GRH), at - packet.offset(Layer.GRH));
        }
        return Icrc.computeInfiniBand(bytes, packet.offset(Layer.LRH), at - packet.offset(Layer.LRH));
    }

    private void dissectCm(int mad) {
        packet.kind = Packet.Kind.CM;
        packet.madEnd = mad + packet.capturedPayloadLength();
        if (packet.has(Layer.PAYLOAD)) {
            packet.mark(Layer.MAD, mad, 1);
        }
        if (packet.capturedPayloadLength() > MadHeader.SIZE) {
            packet.mark(Layer.MESSAGE, mad + MadHeader.SIZE, 1);
        }
        packet.messageType = MessageType.of(MadHeader.CM_CLASS, packet.getInt(Layer.MAD, MadHeader.ATTRIBUTE_ID));
        boolean known = packet.messageType != MessageType.UNKNOWN;
        boolean roce = packet.encapsulation == Encapsulation.ROCE_V2 || packet.encapsulation == Encapsulation.ROCE_V1;
        packet.flagIf(
                roce && (packet.get(Layer.BTH, Bth.PARTITION_KEY) & PARTITION_MASK) != PARTITION_MASK,
                Defect.PARTITION_KEY);
        packet.flagIf(packet.payloadLength != Mad.SIZE, Defect.MAD_LENGTH);
        packet.flagIf(!known && packet.has(Layer.MAD, MadHeader.ATTRIBUTE_ID), Defect.ATTRIBUTE);
        packet.flagIf(packet.has(Layer.BTH) && packet.destinationQp != Bth.CM_QP, Defect.DESTINATION_QP);
        expect(Layer.DETH, Deth.QUEUE_KEY, Deth.CM_QUEUE_KEY, Defect.QUEUE_KEY);
        expect(Layer.MAD, MadHeader.BASE_VERSION, MadHeader.MAD_BASE_VERSION, Defect.BASE_VERSION);
        expect(Layer.MAD, MadHeader.MANAGEMENT_CLASS, MadHeader.CM_CLASS, Defect.MANAGEMENT_CLASS);
        expect(Layer.MAD, MadHeader.CLASS_VERSION, MadHeader.CM_CLASS_VERSION, Defect.CLASS_VERSION);
        if (known && packet.messageType != MessageType.CLASS_PORT_INFO) {
            expect(Layer.MAD, MadHeader.METHOD, MadHeader.METHOD_SEND, Defect.METHOD);
        }
    }

    private void expect(Layer layer, Field field, int value, Defect defect) {
        packet.flagIf(packet.has(layer, field) && field.readInt(packet.bytes(), packet.offset(layer)) != value, defect);
    }
}
