package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** What a port's CM can do, and where to redirect requests and send traps. It fills the first 72 bytes of a message. */
public final class ClassPortInfo extends CmMessage {
    public static final int CAPABILITY_RC = 0x0200;
    public static final int CAPABILITY_RD = 0x0400;
    public static final int CAPABILITY_RAW = 0x0800;
    public static final int CAPABILITY_UC = 0x1000;
    public static final int CAPABILITY_SIDR = 0x2000;

    private static final Layout.Builder FIELDS = Layout.builder("ClassPortInfo", SIZE);
    public static final Field BASE_VERSION = FIELDS.bits("baseVersion", 0, 0, 8, Format.DECIMAL);
    public static final Field CLASS_VERSION = FIELDS.bits("classVersion", 1, 0, 8, Format.DECIMAL);
    public static final Field CAPABILITIES = FIELDS.bits("capabilities", 2, 0, 16, Format.HEX);
    public static final Field CAPABILITIES2 = FIELDS.bits("capabilities2", 4, 0, 27, Format.HEX);
    public static final Field RESPONSE_TIME = FIELDS.bits("responseTime", 7, 3, 5, Timeouts.FORMAT);
    public static final Field REDIRECT_GID = FIELDS.bits("redirectGid", 8, 0, 128, Format.ADDRESS);
    public static final Field REDIRECT_TRAFFIC_CLASS = FIELDS.bits("redirectTrafficClass", 24, 0, 8, Format.HEX);
    public static final Field REDIRECT_SERVICE_LEVEL = FIELDS.bits("redirectServiceLevel", 25, 0, 4, Format.DECIMAL);
    public static final Field REDIRECT_FLOW_LABEL = FIELDS.bits("redirectFlowLabel", 25, 4, 20, Format.HEX);
    public static final Field REDIRECT_LID = FIELDS.bits("redirectLid", 28, 0, 16, Format.HEX);
    public static final Field REDIRECT_PARTITION_KEY = FIELDS.bits("redirectPartitionKey", 30, 0, 16, Format.HEX);
    public static final Field REDIRECT_QP = FIELDS.bits("redirectQp", 33, 0, 24, Format.DECIMAL);
    public static final Field REDIRECT_QUEUE_KEY = FIELDS.bits("redirectQueueKey", 36, 0, 32, Format.HEX);
    public static final Field TRAP_GID = FIELDS.bits("trapGid", 40, 0, 128, Format.ADDRESS);
    public static final Field TRAP_TRAFFIC_CLASS = FIELDS.bits("trapTrafficClass", 56, 0, 8, Format.HEX);
    public static final Field TRAP_SERVICE_LEVEL = FIELDS.bits("trapServiceLevel", 57, 0, 4, Format.DECIMAL);
    public static final Field TRAP_FLOW_LABEL = FIELDS.bits("trapFlowLabel", 57, 4, 20, Format.HEX);
    public static final Field TRAP_LID = FIELDS.bits("trapLid", 60, 0, 16, Format.HEX);
    public static final Field TRAP_PARTITION_KEY = FIELDS.bits("trapPartitionKey", 62, 0, 16, Format.HEX);
    public static final Field TRAP_HOP_LIMIT = FIELDS.bits("trapHopLimit", 64, 0, 8, Format.DECIMAL);
    public static final Field TRAP_QP = FIELDS.bits("trapQp", 65, 0, 24, Format.DECIMAL);
    public static final Field TRAP_QUEUE_KEY = FIELDS.bits("trapQueueKey", 68, 0, 32, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    ClassPortInfo(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts with base version 1 and class version 2. */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .baseVersion(MadHeader.MAD_BASE_VERSION)
                .classVersion(MadHeader.CM_CLASS_VERSION);
    }

    @Override
    public MessageType type() {
        return MessageType.CLASS_PORT_INFO;
    }

    public int baseVersion() {
        return getInt(BASE_VERSION);
    }

    public int classVersion() {
        return getInt(CLASS_VERSION);
    }

    /** The {@code CAPABILITY_} bits. */
    public int capabilities() {
        return getInt(CAPABILITIES);
    }

    public int capabilities2() {
        return getInt(CAPABILITIES2);
    }

    /** The longest that an answer takes, as an exponent of {@link Timeouts}. */
    public int responseTime() {
        return getInt(RESPONSE_TIME);
    }

    public Gid redirectGid() {
        return Gid.of(getBytes(REDIRECT_GID));
    }

    public int redirectTrafficClass() {
        return getInt(REDIRECT_TRAFFIC_CLASS);
    }

    public int redirectServiceLevel() {
        return getInt(REDIRECT_SERVICE_LEVEL);
    }

    public int redirectFlowLabel() {
        return getInt(REDIRECT_FLOW_LABEL);
    }

    public int redirectLid() {
        return getInt(REDIRECT_LID);
    }

    public int redirectPartitionKey() {
        return getInt(REDIRECT_PARTITION_KEY);
    }

    public int redirectQp() {
        return getInt(REDIRECT_QP);
    }

    public int redirectQueueKey() {
        return getInt(REDIRECT_QUEUE_KEY);
    }

    public Gid trapGid() {
        return Gid.of(getBytes(TRAP_GID));
    }

    public int trapTrafficClass() {
        return getInt(TRAP_TRAFFIC_CLASS);
    }

    public int trapServiceLevel() {
        return getInt(TRAP_SERVICE_LEVEL);
    }

    public int trapFlowLabel() {
        return getInt(TRAP_FLOW_LABEL);
    }

    public int trapLid() {
        return getInt(TRAP_LID);
    }

    public int trapPartitionKey() {
        return getInt(TRAP_PARTITION_KEY);
    }

    public int trapHopLimit() {
        return getInt(TRAP_HOP_LIMIT);
    }

    public int trapQp() {
        return getInt(TRAP_QP);
    }

    public int trapQueueKey() {
        return getInt(TRAP_QUEUE_KEY);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link ClassPortInfo} describes. */
    public static final class Builder extends AbstractBuilder<ClassPortInfo, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder baseVersion(int value) {
            return set(BASE_VERSION, value);
        }

        public Builder classVersion(int value) {
            return set(CLASS_VERSION, value);
        }

        public Builder capabilities(int value) {
            return set(CAPABILITIES, value);
        }

        public Builder capabilities2(int value) {
            return set(CAPABILITIES2, value);
        }

        public Builder responseTime(int value) {
            return set(RESPONSE_TIME, value);
        }

        public Builder redirectGid(Gid value) {
            return set(REDIRECT_GID, value.toBytes());
        }

        public Builder redirectTrafficClass(int value) {
            return set(REDIRECT_TRAFFIC_CLASS, value);
        }

        public Builder redirectServiceLevel(int value) {
            return set(REDIRECT_SERVICE_LEVEL, value);
        }

        public Builder redirectFlowLabel(int value) {
            return set(REDIRECT_FLOW_LABEL, value);
        }

        public Builder redirectLid(int value) {
            return set(REDIRECT_LID, value);
        }

        public Builder redirectPartitionKey(int value) {
            return set(REDIRECT_PARTITION_KEY, value);
        }

        public Builder redirectQp(int value) {
            return set(REDIRECT_QP, value);
        }

        public Builder redirectQueueKey(int value) {
            return set(REDIRECT_QUEUE_KEY, value);
        }

        public Builder trapGid(Gid value) {
            return set(TRAP_GID, value.toBytes());
        }

        public Builder trapTrafficClass(int value) {
            return set(TRAP_TRAFFIC_CLASS, value);
        }

        public Builder trapServiceLevel(int value) {
            return set(TRAP_SERVICE_LEVEL, value);
        }

        public Builder trapFlowLabel(int value) {
            return set(TRAP_FLOW_LABEL, value);
        }

        public Builder trapLid(int value) {
            return set(TRAP_LID, value);
        }

        public Builder trapPartitionKey(int value) {
            return set(TRAP_PARTITION_KEY, value);
        }

        public Builder trapHopLimit(int value) {
            return set(TRAP_HOP_LIMIT, value);
        }

        public Builder trapQp(int value) {
            return set(TRAP_QP, value);
        }

        public Builder trapQueueKey(int value) {
            return set(TRAP_QUEUE_KEY, value);
        }

        @Override
        public ClassPortInfo build() {
            return new ClassPortInfo(snapshot(), 0);
        }
    }
}
