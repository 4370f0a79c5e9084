package io.rocecm.capture.analysis;

import io.rocecm.capture.packet.Host;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The requests to one queue pair, with their answers, and where their time went. Immutable. Only this library
 * implements it, and later releases may add methods.
 */
public interface FlowReport {
    /** The sender of the requests. */
    Host source();

    Host destination();

    /** The queue pair that the requests go to. */
    int qpn();

    /** The {@linkplain ConnectionReport#number() number} of its connection, if a handshake was seen. */
    OptionalLong connection();

    long firstFrame();

    /** Requests and READ responses, repeats included. */
    long packets();

    long resentPackets();

    /** Payload, counted once. */
    long bytes();

    /** From its first packet to its last. */
    Duration duration();

    /** Bits of {@link #bytes()} a second, or 0 if no time passed. */
    double goodput();

    /** The mean time to an answer, over one request in each round trip that was not resent. */
    Optional<Duration> ackLatency();

    /** The time without progress before each resend that nothing asked for. */
    Duration lostToTimeouts();

    /** The time from each RNR NAK to the resend. */
    Duration lostToRnrWaits();

    /** At most this long, pause frames held its priority. */
    Duration lostToPauses();

    /** The severity of its worst finding, or {@link Severity#NOTE} without any. */
    Severity severity();

    /** A sentence that names what cost the most time. */
    String verdict();
}
