package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** The reply that accepts a REQ. */
public final class Rep extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("REP", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field LOCAL_QUEUE_KEY = FIELDS.bits("localQueueKey", 8, 0, 32, Format.HEX);
    public static final Field LOCAL_QPN = FIELDS.bits("localQpn", 12, 0, 24, Format.DECIMAL);
    public static final Field VENDOR_ID_HIGH = FIELDS.bits("vendorIdHigh", 15, 0, 8, Format.HEX);
    public static final Field LOCAL_EECN = FIELDS.bits("localEecn", 16, 0, 24, Format.DECIMAL);
    public static final Field VENDOR_ID_MIDDLE = FIELDS.bits("vendorIdMiddle", 19, 0, 8, Format.HEX);
    public static final Field STARTING_PSN = FIELDS.bits("startingPsn", 20, 0, 24, Format.DECIMAL);
    public static final Field VENDOR_ID_LOW = FIELDS.bits("vendorIdLow", 23, 0, 8, Format.HEX);
    public static final Field RESPONDER_RESOURCES = FIELDS.bits("responderResources", 24, 0, 8, Format.DECIMAL);
    public static final Field INITIATOR_DEPTH = FIELDS.bits("initiatorDepth", 25, 0, 8, Format.DECIMAL);
    public static final Field TARGET_ACK_DELAY = FIELDS.bits("targetAckDelay", 26, 0, 5, Timeouts.FORMAT);
    public static final Field FAILOVER =
            FIELDS.bits("failover", 26, 5, 2, Format.names("accepted", "unsupported", "refused"));
    public static final Field FLOW_CONTROL = FIELDS.bits("flowControl", 26, 7, 1, Format.FLAG);
    public static final Field RNR_RETRY_COUNT = FIELDS.bits("rnrRetryCount", 27, 0, 3, Formats.RNR_RETRY);
    public static final Field SRQ = FIELDS.bits("srq", 27, 3, 1, Format.FLAG);
    public static final Field LOCAL_CA_GUID = FIELDS.bits("localCaGuid", 28, 0, 64, Format.HEX);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 36, 196);
    public static final Layout LAYOUT = FIELDS.build();

    Rep(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.REP;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    public int localQueueKey() {
        return getInt(LOCAL_QUEUE_KEY);
    }

    public int localQpn() {
        return getInt(LOCAL_QPN);
    }

    /** On XRC, the QPN. */
    public int localEecn() {
        return getInt(LOCAL_EECN);
    }

    /** The first PSN that the sender expects to receive, not the first that it sends. */
    public int startingPsn() {
        return getInt(STARTING_PSN);
    }

    /** How many READs and atomics the sender serves at once. */
    public int responderResources() {
        return getInt(RESPONDER_RESOURCES);
    }

    /** How many READs and atomics the sender may have outstanding. */
    public int initiatorDepth() {
        return getInt(INITIATOR_DEPTH);
    }

    /** The longest that the sender's device takes to acknowledge, as an exponent of {@link Timeouts}. */
    public int targetAckDelay() {
        return getInt(TARGET_ACK_DELAY);
    }

    /** The answer to an alternate path: 0 accepted, 1 unsupported, 2 refused. */
    public int failover() {
        return getInt(FAILOVER);
    }

    public boolean flowControl() {
        return isSet(FLOW_CONTROL);
    }

    /** For the receiver's queue pair; 7 means without limit. */
    public int rnrRetryCount() {
        return getInt(RNR_RETRY_COUNT);
    }

    /** Whether the sender's queue pair uses a shared receive queue. */
    public boolean srq() {
        return isSet(SRQ);
    }

    public long localCaGuid() {
        return get(LOCAL_CA_GUID);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    /** The vendor of {@link Ece}, or 0, gathered from its three bytes. */
    public int vendorId() {
        return (getInt(VENDOR_ID_HIGH) << 16) | (getInt(VENDOR_ID_MIDDLE) << 8) | getInt(VENDOR_ID_LOW);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Rep} describes. */
    public static final class Builder extends AbstractBuilder<Rep, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        public Builder localQueueKey(int value) {
            return set(LOCAL_QUEUE_KEY, value);
        }

        public Builder localQpn(int value) {
            return set(LOCAL_QPN, value);
        }

        public Builder localEecn(int value) {
            return set(LOCAL_EECN, value);
        }

        public Builder startingPsn(int value) {
            return set(STARTING_PSN, value);
        }

        public Builder responderResources(int value) {
            return set(RESPONDER_RESOURCES, value);
        }

        public Builder initiatorDepth(int value) {
            return set(INITIATOR_DEPTH, value);
        }

        public Builder targetAckDelay(int value) {
            return set(TARGET_ACK_DELAY, value);
        }

        public Builder failover(int value) {
            return set(FAILOVER, value);
        }

        public Builder flowControl(boolean value) {
            return set(FLOW_CONTROL, value);
        }

        public Builder rnrRetryCount(int value) {
            return set(RNR_RETRY_COUNT, value);
        }

        public Builder srq(boolean value) {
            return set(SRQ, value);
        }

        public Builder localCaGuid(long value) {
            return set(LOCAL_CA_GUID, value);
        }

        /** Up to 196 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        public Builder vendorId(int value) {
            Ece.checkVendorId(value);
            return set(VENDOR_ID_HIGH, value >> 16)
                    .set(VENDOR_ID_MIDDLE, (value >> 8) & 0xFF)
                    .set(VENDOR_ID_LOW, value & 0xFF);
        }

        @Override
        public Rep build() {
            return new Rep(snapshot(), 0);
        }
    }
}
