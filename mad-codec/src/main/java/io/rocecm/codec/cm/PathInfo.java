package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** A primary or alternate path in a REQ, as the REQ's sender sees it. */
public final class PathInfo extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 44;

    /** The LID of a routed path, and so of RoCEv2. */
    public static final int PERMISSIVE_LID = 0xFFFF;

    private static final Layout.Builder FIELDS = Layout.builder("path", SIZE);
    public static final Field LOCAL_LID = FIELDS.bits("localLid", 0, 0, 16, Format.HEX);
    public static final Field REMOTE_LID = FIELDS.bits("remoteLid", 2, 0, 16, Format.HEX);
    public static final Field LOCAL_GID = FIELDS.bits("localGid", 4, 0, 128, Format.ADDRESS);
    public static final Field REMOTE_GID = FIELDS.bits("remoteGid", 20, 0, 128, Format.ADDRESS);
    public static final Field FLOW_LABEL = FIELDS.bits("flowLabel", 36, 0, 20, Format.HEX);
    public static final Field PACKET_RATE = FIELDS.bits("packetRate", 39, 2, 6, Formats.PACKET_RATE);
    public static final Field TRAFFIC_CLASS = FIELDS.bits("trafficClass", 40, 0, 8, Format.HEX);
    public static final Field HOP_LIMIT = FIELDS.bits("hopLimit", 41, 0, 8, Format.DECIMAL);
    public static final Field SERVICE_LEVEL = FIELDS.bits("serviceLevel", 42, 0, 4, Format.DECIMAL);
    public static final Field SUBNET_LOCAL = FIELDS.bits("subnetLocal", 42, 4, 1, Format.FLAG);
    public static final Field ACK_TIMEOUT = FIELDS.bits("ackTimeout", 43, 0, 5, Timeouts.FORMAT);
    public static final Layout LAYOUT = FIELDS.build();

    /** All zeros: the alternate path of a REQ that offers none. */
    public static final PathInfo NONE = new PathInfo(new byte[SIZE], 0);

    PathInfo(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts with both LIDs permissive. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).localLid(PERMISSIVE_LID).remoteLid(PERMISSIVE_LID);
    }

    public int localLid() {
        return getInt(LOCAL_LID);
    }

    public int remoteLid() {
        return getInt(REMOTE_LID);
    }

    public Gid localGid() {
        return gid(LOCAL_GID);
    }

    public Gid remoteGid() {
        return gid(REMOTE_GID);
    }

    private Gid gid(Field field) {
        return new Gid(getLong(field, 0), getLong(field, Long.BYTES));
    }

    public int flowLabel() {
        return getInt(FLOW_LABEL);
    }

    /** A code; 0 means the port's own rate. */
    public int packetRate() {
        return getInt(PACKET_RATE);
    }

    public int trafficClass() {
        return getInt(TRAFFIC_CLASS);
    }

    public int hopLimit() {
        return getInt(HOP_LIMIT);
    }

    public int serviceLevel() {
        return getInt(SERVICE_LEVEL);
    }

    public boolean subnetLocal() {
        return isSet(SUBNET_LOCAL);
    }

    /** How long the receiver's queue pair is to wait for an ACK, as an exponent of {@link Timeouts}. */
    public int ackTimeout() {
        return getInt(ACK_TIMEOUT);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link PathInfo} describes. */
    public static final class Builder extends AbstractBuilder<PathInfo, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localLid(int value) {
            return set(LOCAL_LID, value);
        }

        public Builder remoteLid(int value) {
            return set(REMOTE_LID, value);
        }

        public Builder localGid(Gid value) {
            return set(LOCAL_GID, value.toBytes());
        }

        public Builder remoteGid(Gid value) {
            return set(REMOTE_GID, value.toBytes());
        }

        public Builder flowLabel(int value) {
            return set(FLOW_LABEL, value);
        }

        public Builder packetRate(int value) {
            return set(PACKET_RATE, value);
        }

        public Builder trafficClass(int value) {
            return set(TRAFFIC_CLASS, value);
        }

        public Builder hopLimit(int value) {
            return set(HOP_LIMIT, value);
        }

        public Builder serviceLevel(int value) {
            return set(SERVICE_LEVEL, value);
        }

        public Builder subnetLocal(boolean value) {
            return set(SUBNET_LOCAL, value);
        }

        public Builder ackTimeout(int value) {
            return set(ACK_TIMEOUT, value);
        }

        @Override
        public PathInfo build() {
            return new PathInfo(snapshot(), 0);
        }
    }
}
