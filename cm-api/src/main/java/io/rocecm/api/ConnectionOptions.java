package io.rocecm.api;

import io.rocecm.api.internal.Checks;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What an application asks for when it connects or accepts. Immutable; {@link Builder} explains each value.
 *
 * <p>In RoCE the client chooses the MTU, the traffic class, the retry count and the timers for both ends, so
 * {@code accept} uses only the private data, the depths, the RNR retry count, the timeout and the device options.
 */
public final class ConnectionOptions {
    private static final long TICK_NANOS = 4096;
    private static final Duration LONGEST_ON_THE_WIRE = Duration.ofNanos(TICK_NANOS << 31);
    private static final ConnectionOptions DEFAULTS = builder().build();

    private final Builder values;

    private ConnectionOptions(Builder values) {
        this.values = values;
    }

    public static ConnectionOptions defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return values.copy();
    }

    public PrivateData privateData() {
        return values.privateData;
    }

    public int maxReadsOut() {
        return values.maxReadsOut;
    }

    public int maxReadsIn() {
        return values.maxReadsIn;
    }

    public int retryCount() {
        return values.retryCount;
    }

    public int rnrRetryCount() {
        return values.rnrRetryCount;
    }

    public OptionalInt mtu() {
        return values.mtu;
    }

    public int trafficClass() {
        return values.trafficClass;
    }

    public Duration ackTimeout() {
        return values.ackTimeout;
    }

    public Duration responseTimeout() {
        return values.responseTimeout;
    }

    public int cmRetries() {
        return values.cmRetries;
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(values.timeout);
    }

    public Optional<InetAddress> from() {
        return Optional.ofNullable(values.from);
    }

    public Optional<DeviceOptions> deviceOptions() {
        return Optional.ofNullable(values.deviceOptions);
    }

    /** For logs. It gives the size of the private data, and not its bytes. */
    @Override
    public String toString() {
        return "ConnectionOptions[privateData=" + privateData().size() + " bytes, maxReadsOut=" + maxReadsOut()
                + ", maxReadsIn=" + maxReadsIn() + ", retryCount=" + retryCount() + ", rnrRetryCount=" + rnrRetryCount()
                + ", trafficClass=" + trafficClass() + ", ackTimeout=" + Checks.words(ackTimeout())
                + ", responseTimeout=" + Checks.words(responseTimeout()) + ", cmRetries=" + cmRetries()
                + (mtu().isPresent() ? ", mtu=" + mtu().getAsInt() : "")
                + timeout().map(limit -> ", timeout=" + Checks.words(limit)).orElse("")
                + from().map(local -> ", from=" + ServiceAddress.formatHost(local))
                        .orElse("")
                + deviceOptions().map(own -> ", deviceOptions=" + own).orElse("") + "]";
    }

    /** Each setter throws {@link IllegalArgumentException} for a value outside its range. Not thread-safe. */
    public static final class Builder {
        private PrivateData privateData = PrivateData.EMPTY;
        private int maxReadsOut = 16;
        private int maxReadsIn = 16;
        private int retryCount = 7;
        private int rnrRetryCount = 7;
        private OptionalInt mtu = OptionalInt.empty();
        private int trafficClass;
        private Duration ackTimeout = Duration.ofNanos(TICK_NANOS << 17);
        private Duration responseTimeout = Duration.ofNanos(TICK_NANOS << 20);
        private int cmRetries = 15;
        private @Nullable Duration timeout;
        private @Nullable InetAddress from;
        private @Nullable DeviceOptions deviceOptions;

        private Builder() {}

        /** RoCE carries 56 bytes in a request (92 to a raw service id) and 196 in a reply. */
        public Builder privateData(PrivateData data) {
            privateData = Objects.requireNonNull(data, "privateData");
            return this;
        }

        public Builder privateData(byte[] data) {
            return privateData(PrivateData.of(data));
        }

        /** RDMA READs that we want outstanding (the initiator depth): 0 to 255, default 16, cut to the device's. */
        public Builder maxReadsOut(int depth) {
            maxReadsOut = Checks.inRange("maxReadsOut", depth, 0, 255);
            return this;
        }

        /** RDMA READs that we serve at once (responder resources): 0 to 255, default 16, cut to the device's. */
        public Builder maxReadsIn(int depth) {
            maxReadsIn = Checks.inRange("maxReadsIn", depth, 0, 255);
            return this;
        }

        /** How often a queue pair resends unacknowledged data: 0 to 7, default 7. */
        public Builder retryCount(int count) {
            retryCount = Checks.inRange("retryCount", count, 0, 7);
            return this;
        }

        /** How often the peer resends when we have no receive buffer: 0 to 6, or 7 (the default) for ever. */
        public Builder rnrRetryCount(int count) {
            rnrRetryCount = Checks.inRange("rnrRetryCount", count, 0, 7);
            return this;
        }

        /** The path MTU: 256, 512, 1024, 2048 or 4096 bytes. By default, the endpoint's for that link. */
        public Builder mtu(int bytes) {
            mtu = OptionalInt.of(Checks.mtu(bytes));
            return this;
        }

        /** The IP traffic class, DSCP and ECN together: 0 (the default) to 255. */
        public Builder trafficClass(int value) {
            trafficClass = Checks.inRange("trafficClass", value, 0, 255);
            return this;
        }

        /** How long a queue pair waits for an ACK, rounded up to 4.096 us times a power of two. Default 537 ms. */
        public Builder ackTimeout(Duration value) {
            ackTimeout = Checks.positive("ackTimeout", value, LONGEST_ON_THE_WIRE);
            return this;
        }

        /** How long either end has to answer one CM message, rounded as {@link #ackTimeout}. Default 4.3 s. */
        public Builder responseTimeout(Duration value) {
            responseTimeout = Checks.positive("responseTimeout", value, LONGEST_ON_THE_WIRE);
            return this;
        }

        /** How often an unanswered CM message is sent again: 0 to 15, default 15. */
        public Builder cmRetries(int count) {
            cmRetries = Checks.inRange("cmRetries", count, 0, 15);
            return this;
        }

        /** A limit on the whole attempt. By default only the retry budget limits it. */
        public Builder timeout(Duration value) {
            timeout = Checks.positive("timeout", value);
            return this;
        }

        /** The local address to connect from. By default the route to the peer decides. */
        public Builder from(InetAddress local) {
            from = Objects.requireNonNull(local, "from");
            return this;
        }

        /** Passed to {@link QueuePairPort#reserve} unread. */
        public Builder deviceOptions(DeviceOptions options) {
            deviceOptions = Objects.requireNonNull(options, "deviceOptions");
            return this;
        }

        public ConnectionOptions build() {
            return new ConnectionOptions(copy());
        }

        private Builder copy() {
            Builder copy = new Builder();
            copy.privateData = privateData;
            copy.maxReadsOut = maxReadsOut;
            copy.maxReadsIn = maxReadsIn;
            copy.retryCount = retryCount;
            copy.rnrRetryCount = rnrRetryCount;
            copy.mtu = mtu;
            copy.trafficClass = trafficClass;
            copy.ackTimeout = ackTimeout;
            copy.responseTimeout = responseTimeout;
            copy.cmRetries = cmRetries;
            copy.timeout = timeout;
            copy.from = from;
            copy.deviceOptions = deviceOptions;
            return copy;
        }
    }
}
