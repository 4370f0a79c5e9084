package io.rocecm.api;

import io.rocecm.api.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a queue pair's packets carry besides their addresses. These values decide a packet's way through a network, and
 * whether it travels in the lossless class. Immutable; {@link Builder} has the ranges. On iWARP they are the defaults.
 */
public final class PathAttributes {
    private static final PathAttributes DEFAULTS = builder().build();

    private final int flowLabel;
    private final char udpSourcePort;
    private final char partitionKey;
    private final byte serviceLevel;
    private final byte vlanPriority;

    private PathAttributes(Builder values) {
        flowLabel = values.flowLabel;
        udpSourcePort = (char) values.udpSourcePort;
        partitionKey = (char) values.partitionKey;
        serviceLevel = (byte) values.serviceLevel;
        vlanPriority = (byte) values.vlanPriority;
    }

    public static PathAttributes defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The flow label of the request. It goes into the IPv6 header. */
    public int flowLabel() {
        return flowLabel;
    }

    /** The UDP source port to send data from. It follows from the flow label as in Linux, and spreads flows over paths. */
    public int udpSourcePort() {
        return udpSourcePort;
    }

    /** The P_Key for the BTH. */
    public int partitionKey() {
        return partitionKey;
    }

    /** The service level of the request. */
    public int serviceLevel() {
        return serviceLevel;
    }

    /** The priority for the VLAN tag, which selects the class of priority flow control. */
    public int vlanPriority() {
        return vlanPriority;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PathAttributes that
                && flowLabel == that.flowLabel
                && udpSourcePort == that.udpSourcePort
                && partitionKey == that.partitionKey
                && serviceLevel == that.serviceLevel
                && vlanPriority == that.vlanPriority;
    }

    @Override
    public int hashCode() {
        return Objects.hash(flowLabel, udpSourcePort, partitionKey, serviceLevel, vlanPriority);
    }

    @Override
    public String toString() {
        return "PathAttributes[flowLabel=" + flowLabel() + ", udpSourcePort=" + udpSourcePort() + ", partitionKey="
                + partitionKey() + ", serviceLevel=" + serviceLevel() + ", vlanPriority=" + vlanPriority() + "]";
    }

    /** For testing a device. Each setter throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        private int flowLabel;
        private int udpSourcePort = 0xC000;
        private int partitionKey = 0xFFFF;
        private int serviceLevel;
        private int vlanPriority;

        private Builder() {}

        /** 20 bits; 0 by default. */
        public Builder flowLabel(int value) {
            flowLabel = Checks.inRange("flowLabel", value, 0, 0xF_FFFF);
            return this;
        }

        /** 0 to 65535; 49152 by default. */
        public Builder udpSourcePort(int value) {
            udpSourcePort = Checks.inRange("udpSourcePort", value, 0, 0xFFFF);
            return this;
        }

        /** 16 bits; 0xffff by default. */
        public Builder partitionKey(int value) {
            partitionKey = Checks.inRange("partitionKey", value, 0, 0xFFFF);
            return this;
        }

        /** 0 (the default) to 15. */
        public Builder serviceLevel(int value) {
            serviceLevel = Checks.inRange("serviceLevel", value, 0, 15);
            return this;
        }

        /** 0 (the default) to 7. */
        public Builder vlanPriority(int value) {
            vlanPriority = Checks.inRange("vlanPriority", value, 0, 7);
            return this;
        }

        public PathAttributes build() {
            return new PathAttributes(this);
        }
    }
}
