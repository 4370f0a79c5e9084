package io.rocecm.testkit.conform;

import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.ServiceId;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Fills in the tester's messages for one connection, much as Linux would. */
record MessageComposer(Target target, InetAddress local, InetAddress peer, ConnectionIds ids) {
    /** A reply answers the peer's request or disconnect, if it has sent one. */
    CmPacket compose(MessageType type, @Nullable CmPacket request, @Nullable CmPacket disconnect) {
        CmPacket message = CmPacket.blank(type)
                .set("mad.transactionId", ids.transactionId)
                .set("localCommId", ids.commId)
                .set("requestId", ids.commId)
                .set("remoteCommId", ids.peerCommId)
                .set("localQpn", ids.qpn)
                .set("remoteQpn", ids.peerQpn)
                .set("localCaGuid", ids.guid)
                .set("startingPsn", ids.startingPsn)
                .set("serviceId", target.service().serviceId())
                .set("rnrRetryCount", 7);
        return switch (type) {
            case REQ -> withIpCmHeader(withPath(message));
            case SIDR_REQ -> withIpCmHeader(message);
            case REP ->
                withData(message, "privateData")
                        .set("responderResources", request == null ? 0 : Math.min(request.get("initiatorDepth"), 1))
                        .set("initiatorDepth", request == null ? 0 : Math.min(request.get("responderResources"), 1))
                        .set("targetAckDelay", 15);
            case MRA -> message.set("subject", request == null ? 1 : 0).set("serviceTimeout", 24);
            case REJ ->
                message.set("subject", request == null ? 1 : 0).set("reason", RejectReason.CONSUMER_REJECT.code());
            case DREP ->
                disconnect == null
                        ? message
                        : message.set("mad.transactionId", disconnect.get("mad.transactionId"))
                                .set("remoteCommId", disconnect.get("localCommId"));
            default -> message;
        };
    }

    private CmPacket withPath(CmPacket req) {
        setAddress(req, "primaryPath.localGid", local);
        setAddress(req, "primaryPath.remoteGid", peer);
        return req.set("responderResources", 1)
                .set("initiatorDepth", 1)
                .set("remoteResponseTimeout", 20)
                .set("localResponseTimeout", 20)
                .set("maxCmRetries", 15)
                .set("retryCount", 7)
                .set("pathMtu", Mtu.MTU_1024.code())
                .set("primaryPath.hopLimit", 64)
                .set("primaryPath.ackTimeout", 14);
    }

    private CmPacket withIpCmHeader(CmPacket request) {
        if (!ServiceId.isIpCm(target.service().serviceId())) {
            return withData(request, "privateData");
        }
        setAddress(request, "ipcm.source", local);
        setAddress(request, "ipcm.destination", peer);
        return withData(request, "ipcm.data")
                .set("ipcm.ipVersion", peer instanceof Inet6Address ? 6 : 4)
                .set("ipcm.sourcePort", ids.sourcePort);
    }

    private CmPacket withData(CmPacket message, String field) {
        Slot slot = Slot.of(message.type, field);
        return message.set(slot, slot.filled(target.data().toBytes()));
    }

    private static void setAddress(CmPacket message, String field, InetAddress address) {
        Slot slot = Slot.of(message.type, field);
        message.set(slot, slot.address(address.getAddress()));
    }

    /** The REJ of a client that gives up. It does not know the listener's comm id, so it gives its own GUID. */
    CmPacket withdrawal() {
        Slot info = Slot.of(MessageType.REJ, "additionalInfo");
        return compose(MessageType.REJ, null, null)
                .set("remoteCommId", 0)
                .set("subject", 2)
                .set("reason", RejectReason.TIMEOUT.code())
                .set("additionalInfoLength", Long.BYTES)
                .set(
                        info,
                        info.filled(ByteBuffer.allocate(Long.BYTES)
                                .putLong(ids.guid)
                                .array()));
    }
}
