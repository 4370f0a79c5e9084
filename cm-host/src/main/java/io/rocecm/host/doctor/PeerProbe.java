package io.rocecm.host.doctor;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AddressText;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.host.RoceSettings;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One REQ to the peer, for no real queue pair.
 *
 * @param refusal null if the peer accepted, and was disconnected again
 */
record PeerProbe(ServiceAddress peer, @Nullable Ending refusal) {
    private static final int QPN = 0xFF_FFFE;
    private static final Duration RESPONSE_TIMEOUT = Duration.ofMillis(500);
    private static final int RETRIES = 3;

    /** Closes the transport. */
    static PeerProbe over(Transport transport, RoceSettings settings, @Nullable InetAddress from, ServiceAddress peer) {
        // With our usual GUID, the peer could take a live connection for a stale one.
        RoceEndpoint.Builder builder = RoceEndpoint.builder(transport)
                .device(QueuePairPort.none(QPN, QPN))
                .caGuid(new SecureRandom().nextLong() | 1);
        Optional.ofNullable(settings.mtu()).ifPresent(builder::mtu);
        ConnectionOptions.Builder options = ConnectionOptions.builder()
                .responseTimeout(RESPONSE_TIMEOUT)
                .cmRetries(RETRIES)
                .timeout(Duration.ofSeconds(10));
        Optional.ofNullable(from).ifPresent(options::from);
        try (Endpoint endpoint = builder.open()) {
            endpoint.connect(peer, options.build()).join().disconnect().join();
            return new PeerProbe(peer, null);
        } catch (CompletionException e) {
            if (e.getCause() instanceof ConnectionException typed) {
                return new PeerProbe(peer, typed.ending());
            }
            throw e;
        }
    }

    Optional<Outcome> objectionToMtu() {
        return Optional.ofNullable(refusal)
                .filter(ending -> ending.rejectReason().equals(OptionalInt.of(RejectReason.INVALID_PATH_MTU.code())))
                .map(ending -> Outcome.failed(ending.text() + "; give --mtu"));
    }

    /** @param listenerExpected whether the user named the port */
    Outcome answer(boolean listenerExpected) {
        if (refusal == null) {
            return Outcome.passed(peer + " accepted a connection");
        }
        if (refusal.reason() != EndReason.NO_LISTENER && refusal.reason() != EndReason.REJECTED) {
            return Outcome.failed(refusal.text());
        }
        return listenerExpected
                ? Outcome.warned("its CM answers, but " + refusal.text() + "; start or check the listener")
                : Outcome.passed("the CM at " + AddressText.format(peer.host()) + " answers");
    }
}
