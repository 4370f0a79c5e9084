package io.rocecm.host.daemon;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.NumberingPort;
import io.rocecm.ernic.ErnicOptions;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks for with {@code connect} or {@code accept}.
 *
 * @param options as the device is to see them
 */
record Terms(ConnectionOptions options, boolean steps, Duration stepTimeout) {
    static final Duration STEP_TIMEOUT = Duration.ofSeconds(5);
    /** Two steps and an ERNIC's draining must fit into the endpoint's patience with a device. */
    private static final Duration LONGEST_STEP = Duration.ofSeconds(8);

    /** Takes the rest of the request. What it leaves open comes from the daemon's command line. */
    static Terms of(Request request, DaemonSettings daemon, ServedQueuePairs device) {
        ConnectionOptions.Builder options = daemon.defaults().toBuilder();
        request.takeIfGiven("privateData", Request::bytes).ifPresent(options::privateData);
        boolean steps = request.takeIfGiven("steps", Request::flag).orElse(false);
        Integer qpn = request.takeIfGiven("qpn", value -> device.checkQpn(Request.smallNumber(value)))
                .orElse(null);
        Duration stepTimeout = request.takeIfGiven(
                        "stepTimeout", value -> Checks.positive("it", Request.seconds(value), LONGEST_STEP))
                .orElse(STEP_TIMEOUT);
        if (!request.isEmpty()) {
            takeCommon(request, options);
        }
        Supplier<ErnicOptions.Builder> ernic = daemon.ernicDefaults();
        if (ernic != null) {
            options.deviceOptions(takeErnic(request, ernic.get(), qpn));
        } else if (qpn != null) {
            options.deviceOptions(new NumberingPort.Choice(qpn));
        }
        request.refuseTheRest();
        return new Terms(options.build(), steps, stepTimeout);
    }

    private static void takeCommon(Request request, ConnectionOptions.Builder options) {
        request.takeIfGiven("maxReadsOut", Request::smallNumber).ifPresent(options::maxReadsOut);
        request.takeIfGiven("maxReadsIn", Request::smallNumber).ifPresent(options::maxReadsIn);
        request.takeIfGiven("retryCount", Request::smallNumber).ifPresent(options::retryCount);
        request.takeIfGiven("rnrRetryCount", Request::smallNumber).ifPresent(options::rnrRetryCount);
        request.takeIfGiven("mtu", Request::smallNumber).ifPresent(options::mtu);
        request.takeIfGiven("trafficClass", Request::smallNumber).ifPresent(options::trafficClass);
        request.takeIfGiven("cmRetries", Request::smallNumber).ifPresent(options::cmRetries);
        request.takeIfGiven("ackTimeout", Request::seconds).ifPresent(options::ackTimeout);
        request.takeIfGiven("responseTimeout", Request::seconds).ifPresent(options::responseTimeout);
        request.takeIfGiven("timeout", Request::seconds).ifPresent(options::timeout);
        request.takeIfGiven("from", Request::host).ifPresent(options::from);
    }

    private static ErnicOptions takeErnic(Request request, ErnicOptions.Builder ernic, @Nullable Integer qpn) {
        if (qpn != null) {
            ernic.qpn(qpn);
        }
        request.takeIfGiven("receiveQueue", Request::busAddress).ifPresent(ernic::receiveQueue);
        request.takeIfGiven("sendQueue", Request::busAddress).ifPresent(ernic::sendQueue);
        request.takeIfGiven("completionQueue", Request::busAddress).ifPresent(ernic::completionQueue);
        if (request.has("receiveDoorbell") || request.has("completionDoorbell")) {
            ernic.doorbells(
                    request.take("receiveDoorbell", Request::busAddress),
                    request.take("completionDoorbell", Request::busAddress));
        }
        request.takeIfGiven("sendDepth", Request::smallNumber).ifPresent(ernic::sendDepth);
        request.takeIfGiven("receiveDepth", Request::smallNumber).ifPresent(ernic::receiveDepth);
        request.takeIfGiven("slotBytes", Request::smallNumber).ifPresent(ernic::slotBytes);
        request.takeIfGiven("protectionDomain", Request::smallNumber).ifPresent(ernic::protectionDomain);
        request.takeIfGiven("hardwareHandshake", Request::flag).ifPresent(ernic::hardwareHandshake);
        request.takeIfGiven("rnrTimer", Request::smallNumber).ifPresent(ernic::rnrTimer);
        return ernic.build();
    }
}
