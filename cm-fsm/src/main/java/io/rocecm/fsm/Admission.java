package io.rocecm.fsm;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks that a REQ must pass before a listener's application sees it. */
final class Admission {
    private Admission() {}

    static Optional<Refusal> check(Req req, RequestData data, Received message, Mtu ours) {
        Optional<Refusal> refusal = checkTransport(req);
        refusal = refusal.isPresent() ? refusal : checkPaths(req, message);
        refusal = refusal.isPresent() ? refusal : checkMtu(req, ours);
        return refusal.isPresent() ? refusal : checkIpCmHeader(data.header(), message);
    }

    private static Optional<Refusal> checkTransport(Req req) {
        if (req.transportType() != Req.TRANSPORT_RC) {
            return refuse(
                    RejectReason.INVALID_TRANSPORT_TYPE,
                    "it asks for transport type " + req.transportType() + ", and only 0 (RC) is served");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> checkPaths(Req req, Received message) {
        if (!MadFilter.isDefaultPartition(req.partitionKey())) {
            return refuse(
                    RejectReason.INVALID_GID,
                    String.format("its P_Key is 0x%04x, and only 0xffff is served", req.partitionKey()));
        }
        // Data goes to the GID. If that could differ from the sender, anyone could aim our queue pairs at a third host.
        PathInfo path = req.primaryPath();
        if (!path.localGid().equals(Gid.of(message.source()))
                || !path.remoteGid().equals(Gid.of(message.destination()))) {
            return refuse(
                    RejectReason.INVALID_GID,
                    "its GIDs, " + path.localGid() + " and " + path.remoteGid() + ", are not its packet's addresses");
        }
        if (req.hasAlternatePath()) {
            return refuse(RejectReason.INVALID_ALTERNATE_GID, "it has an alternate path, which RoCE cannot use");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> checkMtu(Req req, Mtu ours) {
        Optional<Mtu> asked = Mtu.ofCode(req.pathMtu());
        if (asked.isPresent() && asked.get().bytes() <= ours.bytes()) {
            return Optional.empty();
        }
        String problem = asked.map(mtu -> "its MTU of " + mtu.bytes() + " is above ours of ")
                .orElse("its MTU code " + req.pathMtu() + " means nothing; our MTU is ");
        byte[] suggestion = {(byte) (ours.code() << 4)};
        return Optional.of(Refusal.withInfo(RejectReason.INVALID_PATH_MTU, suggestion, problem + ours.bytes()));
    }

    private static Optional<Refusal> checkIpCmHeader(@Nullable Decoded<IpCmHeader> header, Received message) {
        if (header == null) {
            return Optional.empty();
        }

        if (header instanceof Decoded.Failure<IpCmHeader> failure) {
            return refuse(RejectReason.CONSUMER_REJECT, "its IP CM header is bad: " + failure.error());
        }
        InetAddress named = header.orElseThrow().destination();
        if (!named.equals(message.destination())) {
            return refuse(
                    RejectReason.CONSUMER_REJECT,
                    "its IP CM header names another destination, " + ServiceAddress.formatHost(named));
        }
        return Optional.empty();
    }

    private static Optional<Refusal> refuse(RejectReason reason, String why) {
        return Optional.of(Refusal.of(reason, why));
    }
}
