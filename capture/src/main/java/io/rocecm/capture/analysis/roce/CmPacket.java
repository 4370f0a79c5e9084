package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.internal.HeaderBits;
import io.rocecm.codec.nvme.NvmeRequest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A CM packet whose ids were captured, read in place. Valid only as long as the packet. */
final class CmPacket {
    final Packet packet;
    final MessageType type;
    final long frame;
    private final int body;
    private final int capturedBits;
    final Peer source;
    final Peer destination;
    /** The sender's communication id, or the request id of either SIDR message. */
    final int localId;

    final int remoteId;
    /** Why a receiver drops it. */
    final @Nullable Damage damage;

    CmPacket(Packet packet, Peer source, Peer destination, @Nullable Damage damage) {
        this.packet = packet;
        this.source = source;
        this.destination = destination;
        this.damage = damage;
        type = packet.messageType();
        frame = packet.frame().number();
        body = packet.offset(Layer.MESSAGE);
        capturedBits = Byte.SIZE * (packet.capturedPayloadLength() - MadHeader.SIZE);
        localId = HeaderBits.read(packet.bytes(), body, Rep.LOCAL_COMM_ID);
        remoteId = HeaderBits.read(packet.bytes(), body, Rep.REMOTE_COMM_ID);
    }

    /**
     * Whether the packet is of a type that belongs to a connection, and holds the ids that say which. A request needs less,
     * but would seem unanswered under a snap length that cuts the ids off its answer.
     */
    static boolean isTraceable(Packet packet) {
        MessageType type = packet.messageType();
        return type != MessageType.CLASS_PORT_INFO
                && type != MessageType.UNKNOWN
                && packet.has(Layer.MESSAGE, Rep.REMOTE_COMM_ID);
    }

    boolean has(Field field) {
        return field.position() + field.width() <= capturedBits;
    }

    /** A field of up to 31 bits, or {@link Offer#UNKNOWN}. */
    int field(Field field) {
        return has(field) ? field.readInt(packet.bytes(), body) : Offer.UNKNOWN;
    }

    long transactionId() {
        return packet.get(Layer.MAD, MadHeader.TRANSACTION_ID);
    }

    boolean isSidr() {
        return type == MessageType.SIDR_REQ || type == MessageType.SIDR_REP;
    }

    /** The service that a request asks for, or 0 if that was cut off. */
    long serviceId() {
        return packet.get(Layer.MESSAGE, isSidr() ? SidrReq.SERVICE_ID : Req.SERVICE_ID);
    }

    /** The queue that a REQ to the port of NVMe over Fabrics asks for. */
    @Nullable
    NvmeRequest nvmeRequest() {
        if (serviceId() != ServiceId.tcp(NvmeRequest.PORT) || !has(Req.PRIVATE_DATA)) {
            return null;
        }
        byte[] data = Req.PRIVATE_DATA.readBytes(packet.bytes(), packet.offset(Layer.MESSAGE));
        NvmeRequest request = NvmeRequest.decode(Arrays.copyOfRange(data, IpCmHeader.SIZE, data.length))
                .orElseThrow();
        return request.format() == 0 && request.hostReceiveQueueSize() > 0 ? request : null;
    }

    /** Whether a client can have sent it. */
    boolean mayBeFromClient() {
        return switch (type) {
            case REP, SIDR_REP -> false;
            case REJ, MRA -> field(Rej.SUBJECT) != Subject.REQ.code() || givesUp();
            default -> true;
        };
    }

    boolean mayBeFromServer() {
        return switch (type) {
            case REQ, SIDR_REQ, RTU -> false;
            case REJ, MRA -> field(Rej.SUBJECT) != Subject.REP.code() && !givesUp();
            default -> true;
        };
    }

    /** A REJ from a client that has had no answer, and so knows no id of the server's. */
    boolean givesUp() {
        return type == MessageType.REJ && remoteId == 0 && localId != 0;
    }

    /** The values for its arrow in a diagram. */
    String detail() {
        return switch (type) {
            case REQ -> labelled("QPN ", Req.LOCAL_QPN) + labelled(", PSN ", Req.STARTING_PSN);
            case REP -> labelled("QPN ", Rep.LOCAL_QPN) + labelled(", PSN ", Rep.STARTING_PSN);
            case REJ -> labelled("reason ", Rej.REASON);
            case MRA -> labelled("wait ", Mra.SERVICE_TIMEOUT);
            case SIDR_REP -> labelled("status ", SidrRep.STATUS);
            default -> "";
        };
    }

    private String labelled(String label, Field field) {
        return has(field) ? label + field.show(packet.bytes(), packet.offset(Layer.MESSAGE)) : "";
    }
}
