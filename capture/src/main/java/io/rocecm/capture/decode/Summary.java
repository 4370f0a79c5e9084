package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.Apr;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import java.util.HexFormat;
import java.util.StringJoiner;

/** The fields that matter most in each kind of packet, on one line. Fields that were not captured are left out. */
final class Summary {
    private static final int MOST_DATA_BYTES = 16;

    private final Packet packet;
    private final StringJoiner parts = new StringJoiner(", ");

    private Summary(Packet packet) {
        this.packet = packet;
    }

    static String of(Packet packet, boolean nvme) {
        Summary summary = new Summary(packet);
        if (packet.kind() == Packet.Kind.CM) {
            summary.addMessage();
            summary.addPrivateData(nvme);
        } else {
            summary.addTransport();
        }
        return summary.parts.toString();
    }

    private void addMessage() {
        switch (packet.messageType()) {
            case REQ -> {
                addService(Req.SERVICE_ID);
                add("id ", Req.LOCAL_COMM_ID);
                add("QPN ", Req.LOCAL_QPN);
                add("PSN ", Req.STARTING_PSN);
                addMeaning("MTU ", Req.PATH_MTU);
                add("reads out ", Req.INITIATOR_DEPTH);
                add("in ", Req.RESPONDER_RESOURCES);
            }
            case REP -> {
                addIds();
                add("QPN ", Rep.LOCAL_QPN);
                add("PSN ", Rep.STARTING_PSN);
                add("reads out ", Rep.INITIATOR_DEPTH);
                add("in ", Rep.RESPONDER_RESOURCES);
            }
            case REJ -> {
                addIds();
                addMeaning("of ", Rej.SUBJECT);
                add("reason ", Rej.REASON);
            }
            case MRA -> {
                addIds();
                addMeaning("of ", Mra.SUBJECT);
                addMeaning("wait ", Mra.SERVICE_TIMEOUT);
            }
            case DREQ -> {
                addIds();
                add("receiver's QPN ", Dreq.REMOTE_QPN);
            }
            case APR -> {
                addIds();
                add("status ", Apr.STATUS);
            }
            case RTU, DREP, LAP -> addIds();
            case SIDR_REQ -> {
                addService(SidrReq.SERVICE_ID);
                add("id ", SidrReq.REQUEST_ID);
            }
            case SIDR_REP -> {
                add("id ", SidrRep.REQUEST_ID);
                add("status ", SidrRep.STATUS);
                add("QPN ", SidrRep.QPN);
                add("Q_Key ", SidrRep.QUEUE_KEY);
            }
            case CLASS_PORT_INFO, UNKNOWN -> {
                add("method ", Layer.MAD, MadHeader.METHOD);
                add("attribute ", Layer.MAD, MadHeader.ATTRIBUTE_ID);
            }
        }
    }

    private void addService(Field field) {
        long serviceId = packet.get(Layer.MESSAGE, field);
        if (ServiceId.isIpCm(serviceId)) {
            parts.add("port " + ServiceId.port(serviceId));
        } else {
            add("service ", field);
        }
    }

    /** Every message that follows a REQ starts with these two. */
    private void addIds() {
        add("id ", Rep.LOCAL_COMM_ID);
        add("peer id ", Rep.REMOTE_COMM_ID);
    }

    private void addPrivateData(boolean nvmeConversation) {
        View nvme = PrivateData.nvme(packet, nvmeConversation).orElse(null);
        byte[] data = PrivateData.ofApplication(packet);
        int length = PrivateData.significantLength(data);
        if (nvme instanceof NvmeRequest request) {
            parts.add("NVMe queue " + request.queueId() + " (sizes " + request.hostReceiveQueueSize() + " and "
                    + request.hostSendQueueSize() + ")");
        } else if (nvme instanceof NvmeAccept accept) {
            parts.add("NVMe queue size " + accept.controllerReceiveQueueSize());
        } else if (nvme instanceof NvmeReject reject) {
            parts.add("NVMe status " + reject.show(NvmeReject.STATUS));
        } else if (length > 0) {
            parts.add(data(data, length));
        }
    }

    static String data(byte[] data, int length) {
        return "data " + HexFormat.of().formatHex(data, 0, Math.min(length, MOST_DATA_BYTES))
                + (length > MOST_DATA_BYTES ? "..." : "");
    }

    private void addTransport() {
        add("QP ", Layer.BTH, Bth.DESTINATION_QP);
        add("PSN ", Layer.BTH, Bth.PSN);
        add("from QP ", Layer.DETH, Deth.SOURCE_QP);
        add("address ", Layer.RETH, Reth.VIRTUAL_ADDRESS);
        add("length ", Layer.RETH, Reth.LENGTH);
        if (packet.has(Layer.AETH)) {
            parts.add(meaning(Aeth.SYNDROME.show(packet.bytes(), packet.offset(Layer.AETH))));
        }
        if (packet.payloadLength() > 0 && !packet.opcode().equals(Opcode.CNP)) {
            parts.add(packet.payloadLength() + " bytes");
        }
    }

    private void add(String label, Field field) {
        add(label, Layer.MESSAGE, field);
    }

    private void add(String label, Layer layer, Field field) {
        if (packet.has(layer, field)) {
            parts.add(label + field.show(packet.bytes(), packet.offset(layer)));
        }
    }

    private void addMeaning(String label, Field field) {
        if (packet.has(Layer.MESSAGE, field)) {
            parts.add(label + meaning(field.show(packet.bytes(), packet.offset(Layer.MESSAGE))));
        }
    }

    private static String meaning(String explained) {
        return DecodedField.meaningIn(explained).orElse(explained);
    }
}
