package io.rocecm.capture.replay;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.Timeouts;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;

/** Reads what a captured application asked for out of the messages that its CM sent. */
final class Choices {
    private Choices() {}

    static ConnectionOptions.Builder toConnect(Req req) {
        ConnectionOptions.Builder options = ConnectionOptions.builder()
                .privateData(applicationData(req))
                .maxReadsIn(req.responderResources())
                .maxReadsOut(req.initiatorDepth())
                .retryCount(req.retryCount())
                .rnrRetryCount(req.rnrRetryCount())
                .cmRetries(req.maxCmRetries())
                .trafficClass(req.primaryPath().trafficClass())
                .ackTimeout(Duration.ofNanos(Timeouts.toNanos(req.primaryPath().ackTimeout())))
                .responseTimeout(Duration.ofNanos(Timeouts.toNanos(req.remoteResponseTimeout())));
        Mtu.ofCode(req.pathMtu()).ifPresent(mtu -> options.mtu(mtu.bytes()));
        return options;
    }

    static ConnectionOptions toAccept(Rep rep) {
        return ConnectionOptions.builder()
                .privateData(rep.privateData())
                .maxReadsIn(rep.responderResources())
                .maxReadsOut(rep.initiatorDepth())
                .rnrRetryCount(rep.rnrRetryCount())
                .build();
    }

    /** The private data without the IP CM header. */
    static byte[] applicationData(Req req) {
        byte[] data = req.privateData();
        return ServiceId.isIpCm(req.serviceId()) ? Arrays.copyOfRange(data, IpCmHeader.SIZE, data.length) : data;
    }

    /** The MTU of a server that refused the REQ's as too large. */
    static OptionalInt mtuLimit(Script script) {
        if (script.opening().body() instanceof Req req
                && script.from(Role.SERVER).anyMatch(sent -> sent.rejects(RejectReason.INVALID_PATH_MTU))) {
            return Mtu.ofCode(req.pathMtu() - 1).stream().mapToInt(Mtu::bytes).findFirst();
        }
        return OptionalInt.empty();
    }
}
