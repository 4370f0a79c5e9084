package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Unpacks what the IP CM service and NVMe over Fabrics put into a message's private data. */
final class PrivateData {
    static final String IP_CM = IpCmHeader.LAYOUT.name();
    static final String FIELD = "privateData";

    private PrivateData() {}

    /** As much of the message's private data as was captured. */
    static byte[] of(Packet packet) {
        Optional<Field> field = packet.messageType().layout().fields().stream()
                .filter(candidate -> candidate.name().equals(FIELD))
                .findFirst();
        if (field.isEmpty() || !packet.has(Layer.MESSAGE)) {
            return new byte[0];
        }
        int end = packet.offset(Layer.MAD) + Math.min(packet.capturedPayloadLength(), Mad.SIZE);
        int start = Math.min(packet.offset(Layer.MESSAGE) + field.get().offset(), end);
        return Arrays.copyOfRange(packet.bytes(), start, end);
    }

    /** What the application passed: the private data without any IP CM header. */
    static byte[] ofApplication(Packet packet) {
        byte[] data = of(packet);
        return hasIpCmHeader(packet)
                ? Arrays.copyOfRange(data, Math.min(IpCmHeader.SIZE, data.length), data.length)
                : data;
    }

    private static boolean hasIpCmHeader(Packet packet) {
        return switch (packet.messageType()) {
            case REQ -> ServiceId.isIpCm(packet.get(Layer.MESSAGE, Req.SERVICE_ID));
            case SIDR_REQ -> ServiceId.isIpCm(packet.get(Layer.MESSAGE, SidrReq.SERVICE_ID));
            default -> false;
        };
    }

    /** Targets often listen on further ports, so data that has the very shape of a host's request counts too. */
    static boolean isNvmeRequest(Packet packet, long serviceId) {
        if (packet.messageType() != MessageType.REQ || !ServiceId.isIpCm(serviceId)) {
            return false;
        }
        byte[] data = ofApplication(packet);
        int fieldsEnd = NvmeRequest.CONTROLLER_ID.offset() + NvmeRequest.CONTROLLER_ID.length();
        return ServiceId.port(serviceId) == NvmeRequest.PORT
                || NvmeRequest.decode(data)
                        .toOptional()
                        .filter(request -> request.format() == 0
                                && request.hostSendQueueSize() > 0
                                && request.hostReceiveQueueSize() == request.hostSendQueueSize() + 1
                                && significantLength(data) <= fieldsEnd)
                        .isPresent();
    }

    static Optional<? extends View> nvme(Packet packet, boolean nvmeConversation) {
        if (!nvmeConversation) {
            return Optional.empty();
        }
        byte[] data = ofApplication(packet);
        boolean consumerReject = packet.messageType() == MessageType.REJ
                && packet.get(Layer.MESSAGE, Rej.REASON) == RejectReason.CONSUMER_REJECT.code();
        return switch (packet.messageType()) {
            case REQ -> NvmeRequest.decode(data).toOptional();
            case REP -> NvmeAccept.decode(data).toOptional();
            default -> consumerReject ? NvmeReject.decode(data).toOptional() : Optional.empty();
        };
    }

    /** The IP CM header with the application's data, even if its versions are wrong. */
    static Optional<DecodedLayer> ipCm(Packet packet) {
        byte[] data = of(packet);
        if (!hasIpCmHeader(packet) || data.length < IpCmHeader.SIZE) {
            return Optional.empty();
        }
        List<DecodedField> fields = new ArrayList<>(IpCmHeader.decode(data)
                .toOptional()
                .map(Layers::of)
                .orElseGet(() -> Layers.of(IpCmHeader.LAYOUT, data, 0, data.length))
                .fields());
        fields.add(Layers.bytes(FIELD, ofApplication(packet)));
        return Optional.of(new DecodedLayer(IP_CM, fields));
    }

    /** The length without the zeros that fill the field. */
    static int significantLength(byte[] data) {
        int length = data.length;
        while (length > 0 && data[length - 1] == 0) {
            length--;
        }
        return length;
    }
}
