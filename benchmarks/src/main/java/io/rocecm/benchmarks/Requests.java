package io.rocecm.benchmarks;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The frames of a client that has no state machine. Its timeouts are those that Linux asks for. */
final class Requests {
    private final InetAddress from;
    private final InetAddress to;
    private final Req template;

    Requests(InetAddress from, ServiceAddress server) {
        this.from = from;
        to = server.host();
        template = Req.builder()
                .serviceId(server.serviceId())
                .localCaGuid(from.hashCode())
                .remoteResponseTimeout(20)
                .localResponseTimeout(20)
                .maxCmRetries(15)
                .pathMtu(Mtu.ofCode(3).orElseThrow())
                .primaryPath(PathInfo.builder()
                        .localGid(Gid.of(from))
                        .remoteGid(Gid.of(to))
                        .ackTimeout(17)
                        .build())
                .privateData(
                        IpCmHeader.of(new InetSocketAddress(from, 40000), to).toBytes())
                .build();
    }

    /** The number, from 2 to 2^24-1, is both the comm id and the QPN. */
    Frame req(int number) {
        return frame(
                number,
                template.toBuilder().localCommId(number).localQpn(number).build());
    }

    Frame frame(long transactionId, CmMessage message) {
        return Frame.builder()
                .addresses(from, to)
                .sourcePort(Udp.ROCE_PORT)
                .mad(Mad.of(transactionId, message))
                .build();
    }
}
