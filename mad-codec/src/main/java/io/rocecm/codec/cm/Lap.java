package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** A request to load an alternate path. Its path is laid out differently from those in a REQ. */
public final class Lap extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("LAP", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field REMOTE_QPN = FIELDS.bits("remoteQpn", 12, 0, 24, Format.DECIMAL);
    public static final Field REMOTE_RESPONSE_TIMEOUT = FIELDS.bits("remoteResponseTimeout", 15, 0, 5, Timeouts.FORMAT);
    public static final Field LOCAL_LID = FIELDS.bits("localLid", 20, 0, 16, Format.HEX);
    public static final Field REMOTE_LID = FIELDS.bits("remoteLid", 22, 0, 16, Format.HEX);
    public static final Field LOCAL_GID = FIELDS.bits("localGid", 24, 0, 128, Format.ADDRESS);
    public static final Field REMOTE_GID = FIELDS.bits("remoteGid", 40, 0, 128, Format.ADDRESS);
    public static final Field FLOW_LABEL = FIELDS.bits("flowLabel", 56, 0, 20, Format.HEX);
    public static final Field TRAFFIC_CLASS = FIELDS.bits("trafficClass", 59, 0, 8, Format.HEX);
    public static final Field HOP_LIMIT = FIELDS.bits("hopLimit", 60, 0, 8, Format.DECIMAL);
    public static final Field PACKET_RATE = FIELDS.bits("packetRate", 61, 2, 6, Formats.PACKET_RATE);
    public static final Field SERVICE_LEVEL = FIELDS.bits("serviceLevel", 62, 0, 4, Format.DECIMAL);
    public static final Field SUBNET_LOCAL = FIELDS.bits("subnetLocal", 62, 4, 1, Format.FLAG);
    public static final Field ACK_TIMEOUT = FIELDS.bits("ackTimeout", 63, 0, 5, Timeouts.FORMAT);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 64, 168);
    public static final Layout LAYOUT = FIELDS.build();

    Lap(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.LAP;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    public int remoteQpn() {
        return getInt(REMOTE_QPN);
    }

    /** The time that the receiver has to answer, as an exponent of {@link Timeouts}. */
    public int remoteResponseTimeout() {
        return getInt(REMOTE_RESPONSE_TIMEOUT);
    }

    public int localLid() {
        return getInt(LOCAL_LID);
    }

    public int remoteLid() {
        return getInt(REMOTE_LID);
    }

    public Gid localGid() {
        return Gid.of(getBytes(LOCAL_GID));
    }

    public Gid remoteGid() {
        return Gid.of(getBytes(REMOTE_GID));
    }

    public int flowLabel() {
        return getInt(FLOW_LABEL);
    }

    public int trafficClass() {
        return getInt(TRAFFIC_CLASS);
    }

    public int hopLimit() {
        return getInt(HOP_LIMIT);
    }

    public int packetRate() {
        return getInt(PACKET_RATE);
    }

    public int serviceLevel() {
        return getInt(SERVICE_LEVEL);
    }

    public boolean subnetLocal() {
        return isSet(SUBNET_LOCAL);
    }

    public int ackTimeout() {
        return getInt(ACK_TIMEOUT);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Lap} describes. */
    public static final class Builder extends AbstractBuilder<Lap, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        public Builder remoteQpn(int value) {
            return set(REMOTE_QPN, value);
        }

        public Builder remoteResponseTimeout(int value) {
            return set(REMOTE_RESPONSE_TIMEOUT, value);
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

        public Builder trafficClass(int value) {
            return set(TRAFFIC_CLASS, value);
        }

        public Builder hopLimit(int value) {
            return set(HOP_LIMIT, value);
        }

        public Builder packetRate(int value) {
            return set(PACKET_RATE, value);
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

        /** Up to 168 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public Lap build() {
            return new Lap(snapshot(), 0);
        }
    }
}
