package io.rocecm.capture.replay;

import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Bth;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.stream.Stream;

/** The IP addresses between which a script is replayed offline. Nothing is ever sent to them. */
record Ends(InetAddress client, InetAddress server) {
    private static final Ends INVENTED =
            new Ends(ServiceAddress.parseHost("2001:db8::1"), ServiceAddress.parseHost("2001:db8::2"));

    /** Where the frames have no IP header, the request has to name the two ends. */
    static Ends of(Script script) {
        if (script.encapsulation == Encapsulation.ROCE_V2) {
            return new Ends(script.client.gid().toAddress(), script.server.gid().toAddress());
        }
        if (!(script.opening().body() instanceof Req req)) {
            return INVENTED;
        }
        Ends named = ipCmHeader(req)
                .map(header -> new Ends(header.source(), header.destination()))
                .orElseGet(() -> new Ends(
                        req.primaryPath().localGid().toAddress(),
                        req.primaryPath().remoteGid().toAddress()));
        return named.areHosts() ? named : INVENTED;
    }

    static Optional<IpCmHeader> ipCmHeader(Req req) {
        return ServiceId.isIpCm(req.serviceId())
                ? IpCmHeader.decode(req.privateData()).toOptional()
                : Optional.empty();
    }

    boolean areHosts() {
        return client instanceof Inet4Address == server instanceof Inet4Address
                && Stream.of(client, server).noneMatch(end -> end.isAnyLocalAddress() || end.isMulticastAddress());
    }

    InetAddress at(Role end) {
        return end == Role.CLIENT ? client : server;
    }

    /** The message as RoCEv2 would have carried it, and with an IP CM header that the capture cut off put back. */
    CmMessage restore(Message message, Encapsulation encapsulation) {
        if (!(message.body() instanceof Req req)) {
            return message.body();
        }
        Req.Builder restored = req.toBuilder();
        if (encapsulation != Encapsulation.ROCE_V2) {
            PathInfo path = req.primaryPath().toBuilder()
                    .localGid(Gid.of(client))
                    .remoteGid(Gid.of(server))
                    .build();
            restored.primaryPath(path).alternatePath(PathInfo.NONE).partitionKey(Bth.DEFAULT_PARTITION_KEY);
        }
        if (ServiceId.isIpCm(req.serviceId()) && message.length() < Req.PRIVATE_DATA.offset() + IpCmHeader.SIZE) {
            restored.privateData(
                    IpCmHeader.of(new InetSocketAddress(client, 0), server).toBytes());
        }
        return restored.build();
    }
}
