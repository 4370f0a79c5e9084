package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.Mtu;

/** A request for a connection. */
public final class Req extends CmMessage {
    public static final int TRANSPORT_RC = 0;
    public static final int TRANSPORT_UC = 1;
    public static final int TRANSPORT_RD = 2;
    public static final int TRANSPORT_EXTENDED = 3;

    private static final Layout.Builder FIELDS = Layout.builder("REQ", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field VENDOR_ID = FIELDS.bits("vendorId", 5, 0, 24, Format.HEX);
    public static final Field SERVICE_ID = FIELDS.bits("serviceId", 8, 0, 64, ServiceId.FORMAT);
    public static final Field LOCAL_CA_GUID = FIELDS.bits("localCaGuid", 16, 0, 64, Format.HEX);
    public static final Field LOCAL_QUEUE_KEY = FIELDS.bits("localQueueKey", 28, 0, 32, Format.HEX);
    public static final Field LOCAL_QPN = FIELDS.bits("localQpn", 32, 0, 24, Format.DECIMAL);
    public static final Field RESPONDER_RESOURCES = FIELDS.bits("responderResources", 35, 0, 8, Format.DECIMAL);
    public static final Field LOCAL_EECN = FIELDS.bits("localEecn", 36, 0, 24, Format.DECIMAL);
    public static final Field INITIATOR_DEPTH = FIELDS.bits("initiatorDepth", 39, 0, 8, Format.DECIMAL);
    public static final Field REMOTE_EECN = FIELDS.bits("remoteEecn", 40, 0, 24, Format.DECIMAL);
    public static final Field REMOTE_RESPONSE_TIMEOUT = FIELDS.bits("remoteResponseTimeout", 43, 0, 5, Timeouts.FORMAT);
    public static final Field TRANSPORT_TYPE =
            FIELDS.bits("transportType", 43, 5, 2, Format.names("RC", "UC", "RD", "extended"));
    public static final Field FLOW_CONTROL = FIELDS.bits("flowControl", 43, 7, 1, Format.FLAG);
    public static final Field STARTING_PSN = FIELDS.bits("startingPsn", 44, 0, 24, Format.DECIMAL);
    public static final Field LOCAL_RESPONSE_TIMEOUT = FIELDS.bits("localResponseTimeout", 47, 0, 5, Timeouts.FORMAT);
    public static final Field RETRY_COUNT = FIELDS.bits("retryCount", 47, 5, 3, Format.DECIMAL);
    public static final Field PARTITION_KEY = FIELDS.bits("partitionKey", 48, 0, 16, Format.HEX);
    public static final Field PATH_MTU = FIELDS.bits("pathMtu", 50, 0, 4, Formats.MTU);
    public static final Field RDC_EXISTS = FIELDS.bits("rdcExists", 50, 4, 1, Format.FLAG);
    public static final Field RNR_RETRY_COUNT = FIELDS.bits("rnrRetryCount", 50, 5, 3, Formats.RNR_RETRY);
    public static final Field MAX_CM_RETRIES = FIELDS.bits("maxCmRetries", 51, 0, 4, Format.DECIMAL);
    public static final Field SRQ = FIELDS.bits("srq", 51, 4, 1, Format.FLAG);
    public static final Field EXTENDED_TRANSPORT_TYPE =
            FIELDS.bits("extendedTransportType", 51, 5, 3, Format.names("none", "XRC"));
    public static final Field PRIMARY_PATH = FIELDS.include("primaryPath", 52, PathInfo.LAYOUT);
    public static final Field ALTERNATE_PATH = FIELDS.include("alternatePath", 96, PathInfo.LAYOUT);
    public static final Field SAP_SUPPORTED = FIELDS.bits("sapSupported", 139, 5, 1, Format.FLAG);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 140, 92);
    public static final Layout LAYOUT = FIELDS.build();

    Req(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts with the default partition and permissive primary LIDs, and all else zero. */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .partitionKey(0xFFFF)
                .primaryPath(PathInfo.builder().build());
    }

    @Override
    public MessageType type() {
        return MessageType.REQ;
    }

    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    /** The vendor of {@link Ece}, or 0. */
    public int vendorId() {
        return getInt(VENDOR_ID);
    }

    public long serviceId() {
        return get(SERVICE_ID);
    }

    public long localCaGuid() {
        return get(LOCAL_CA_GUID);
    }

    public int localQueueKey() {
        return getInt(LOCAL_QUEUE_KEY);
    }

    public int localQpn() {
        return getInt(LOCAL_QPN);
    }

    /** How many READs and atomics the sender serves at once. */
    public int responderResources() {
        return getInt(RESPONDER_RESOURCES);
    }

    public int localEecn() {
        return getInt(LOCAL_EECN);
    }

    /** How many READs and atomics the sender wants to have outstanding. */
    public int initiatorDepth() {
        return getInt(INITIATOR_DEPTH);
    }

    public int remoteEecn() {
        return getInt(REMOTE_EECN);
    }

    /** The time that the receiver has to answer, as an exponent of {@link Timeouts}. */
    public int remoteResponseTimeout() {
        return getInt(REMOTE_RESPONSE_TIMEOUT);
    }

    public int transportType() {
        return getInt(TRANSPORT_TYPE);
    }

    public boolean flowControl() {
        return isSet(FLOW_CONTROL);
    }

    /** The first PSN that the sender expects to receive, not the first that it sends. */
    public int startingPsn() {
        return getInt(STARTING_PSN);
    }

    /** The time that the sender needs to answer, as an exponent of {@link Timeouts}. */
    public int localResponseTimeout() {
        return getInt(LOCAL_RESPONSE_TIMEOUT);
    }

    public int retryCount() {
        return getInt(RETRY_COUNT);
    }

    public int partitionKey() {
        return getInt(PARTITION_KEY);
    }

    /** The code, which may be a reserved one: see {@link Mtu#ofCode}. */
    public int pathMtu() {
        return getInt(PATH_MTU);
    }

    public boolean rdcExists() {
        return isSet(RDC_EXISTS);
    }

    /** For the receiver's queue pair; 7 means without limit. */
    public int rnrRetryCount() {
        return getInt(RNR_RETRY_COUNT);
    }

    public int maxCmRetries() {
        return getInt(MAX_CM_RETRIES);
    }

    /** Whether the sender's queue pair uses a shared receive queue. */
    public boolean srq() {
        return isSet(SRQ);
    }

    public int extendedTransportType() {
        return getInt(EXTENDED_TRANSPORT_TYPE);
    }

    public PathInfo primaryPath() {
        return getPart(PRIMARY_PATH, PathInfo::new);
    }

    public PathInfo alternatePath() {
        // The SAP bit sits among the path's reserved bits, but is no part of it.
        byte[] bytes = toBytes();
        SAP_SUPPORTED.write(bytes, 0, 0);
        return new PathInfo(bytes, ALTERNATE_PATH.offset());
    }

    /** The whole field: private data has no length on the wire. */
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    /** Whether an alternate path is offered, which Linux tells from its local LID. */
    public boolean hasAlternatePath() {
        return getPart(ALTERNATE_PATH, PathInfo::new).localLid() != 0;
    }

    /** Whether the sender can suggest an alternate path. */
    public boolean sapSupported() {
        return isSet(SAP_SUPPORTED);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Req} describes. */
    public static final class Builder extends AbstractBuilder<Req, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder vendorId(int value) {
            return set(VENDOR_ID, value);
        }

        public Builder serviceId(long value) {
            return set(SERVICE_ID, value);
        }

        public Builder localCaGuid(long value) {
            return set(LOCAL_CA_GUID, value);
        }

        public Builder localQueueKey(int value) {
            return set(LOCAL_QUEUE_KEY, value);
        }

        public Builder localQpn(int value) {
            return set(LOCAL_QPN, value);
        }

        public Builder responderResources(int value) {
            return set(RESPONDER_RESOURCES, value);
        }

        public Builder localEecn(int value) {
            return set(LOCAL_EECN, value);
        }

        public Builder initiatorDepth(int value) {
            return set(INITIATOR_DEPTH, value);
        }

        public Builder remoteEecn(int value) {
            return set(REMOTE_EECN, value);
        }

        public Builder remoteResponseTimeout(int value) {
            return set(REMOTE_RESPONSE_TIMEOUT, value);
        }

        public Builder transportType(int value) {
            return set(TRANSPORT_TYPE, value);
        }

        public Builder flowControl(boolean value) {
            return set(FLOW_CONTROL, value);
        }

        public Builder startingPsn(int value) {
            return set(STARTING_PSN, value);
        }

        public Builder localResponseTimeout(int value) {
            return set(LOCAL_RESPONSE_TIMEOUT, value);
        }

        public Builder retryCount(int value) {
            return set(RETRY_COUNT, value);
        }

        public Builder partitionKey(int value) {
            return set(PARTITION_KEY, value);
        }

        public Builder pathMtu(int value) {
            return set(PATH_MTU, value);
        }

        public Builder rdcExists(boolean value) {
            return set(RDC_EXISTS, value);
        }

        public Builder rnrRetryCount(int value) {
            return set(RNR_RETRY_COUNT, value);
        }

        public Builder maxCmRetries(int value) {
            return set(MAX_CM_RETRIES, value);
        }

        public Builder srq(boolean value) {
            return set(SRQ, value);
        }

        public Builder extendedTransportType(int value) {
            return set(EXTENDED_TRANSPORT_TYPE, value);
        }

        public Builder primaryPath(PathInfo value) {
            return set(PRIMARY_PATH, value.toBytes());
        }

        public Builder alternatePath(PathInfo value) {
            boolean sapSupported = build().sapSupported();
            return set(ALTERNATE_PATH, value.toBytes()).sapSupported(sapSupported);
        }

        /** Up to 92 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        public Builder pathMtu(Mtu value) {
            return pathMtu(value.code());
        }

        public Builder sapSupported(boolean value) {
            return set(SAP_SUPPORTED, value);
        }

        @Override
        public Req build() {
            return new Req(snapshot(), 0);
        }
    }
}
