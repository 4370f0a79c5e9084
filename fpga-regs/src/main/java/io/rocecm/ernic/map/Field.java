package io.rocecm.ernic.map;

import io.rocecm.ernic.Generation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Every register field, with its bits: the same in all generations, or given for V1, V3 and V4, where 0 is none. */
public enum Field {
    DEVICE_ENABLE(Register.XRNICCONF, "enable", bit(0)),
    IP_VERSION(Register.XRNICCONF, "ipVersion", bit(1), 0, 0),
    BYPASS(Register.XRNICCONF, "bypass", bit(2), 0, 0),
    ACK_POLICY(Register.XRNICCONF, "ackPolicy", 0, bits(4, 3), bits(4, 3)),
    ERROR_BUFFER_ENABLE(Register.XRNICCONF, "errorBuffer", bit(5)),
    FLOW_CONTROL(Register.XRNICCONF, "flowControl", bits(7, 6), 0, 0),
    HIGHEST_QP(Register.XRNICCONF, "highestQp", bits(15, 8), bits(15, 8), 0),
    UDP_SOURCE_PORT(Register.XRNICCONF, "udpSourcePort", bits(31, 16), bits(31, 16), bits(23, 8)),
    HIGHEST_QP_V4(Register.QP_COUNT, "highestQp", 0, 0, bits(11, 0)),
    SOFTWARE_OVERRIDE(Register.XRNICADCONF, "override", bit(0)),
    RETRIES_NOT_FATAL(Register.XRNICADCONF, "retriesNotFatal", 0, bit(2), bit(2)),
    TIMER_BASE(Register.XRNICADCONF, "timerBase", 0, bits(19, 16), bits(19, 16)),
    OVERRIDE_QP(Register.XRNICADCONF, "overrideQp", 0, bits(31, 24), bits(31, 24)),
    TX_HEADER_COUNT(Register.TX_HEADER_SIZE, "count", bits(15, 0)),
    TX_HEADER_BYTES(Register.TX_HEADER_SIZE, "bytesEach", bits(31, 16)),
    TX_SGL_COUNT(Register.TX_SGL_SIZE, "count", bits(15, 0)),
    TX_SGL_BYTES(Register.TX_SGL_SIZE, "bytesEach", bits(31, 16)),
    BYPASS_COUNT(Register.BYPASS_SIZE, "count", bits(15, 0)),
    BYPASS_BYTES(Register.BYPASS_SIZE, "bytesEach", bits(31, 16)),
    ERROR_BUFFER_COUNT(Register.ERRBUFSZ, "count", bits(15, 0)),
    ERROR_BUFFER_BYTES(Register.ERRBUFSZ, "bytesEach", bits(31, 16)),
    ERROR_BUFFER_INDEX(Register.ERRBUFWPTR, "index", bits(15, 0)),
    OUT_ERROR_ENTRIES(Register.OUT_ERRQ_SIZE, "entries", bits(15, 0)),
    FATAL_QUEUE_ENTRIES(Register.IPKTERRQSZ, "entries", bits(15, 0)),
    FATAL_QUEUE_INDEX(Register.IPKTERRQWPTR, "index", bits(15, 0)),
    RETRANSMIT_COUNT(Register.DATBUFSZ, "count", bits(15, 0)),
    RETRANSMIT_BYTES(Register.DATBUFSZ, "bytesEach", bits(31, 16)),
    RESPONSE_ERROR_COUNT(Register.RESPERRSZ, "count", bits(15, 0)),
    RESPONSE_ERROR_BYTES(Register.RESPERRSZ, "bytesEach", bits(31, 16)),
    SENDS_IN(Register.PACKETS_IN, "sends", bits(15, 0)),
    READ_RESPONSES_IN(Register.PACKETS_IN, "readResponses", bits(31, 16)),
    ACKS_IN(Register.INAMPKTCNT, "acks", bits(15, 0)),
    MADS_IN(Register.INAMPKTCNT, "mads", bits(31, 16)),
    SENDS_OUT(Register.PACKETS_OUT, "sends", bits(15, 0)),
    READS_AND_WRITES_OUT(Register.PACKETS_OUT, "readsAndWrites", bits(31, 16)),
    ACKS_OUT(Register.OUTAMPKTCNT, "acks", bits(15, 0)),
    MADS_OUT(Register.OUTAMPKTCNT, "mads", bits(31, 16)),
    LAST_IN_OPCODE(Register.LSTINPKT, "opcode", bits(7, 0)),
    LAST_IN_QPN(Register.LSTINPKT, "qpn", bits(15, 8)),
    LAST_IN_PSN(Register.LSTINPKT, "psn", bits(31, 16)),
    LAST_OUT_OPCODE(Register.LSTOUTPKT, "opcode", bits(7, 0)),
    LAST_OUT_QPN(Register.LSTOUTPKT, "qpn", bits(15, 8)),
    LAST_OUT_PSN(Register.LSTOUTPKT, "psn", bits(31, 16)),
    INVALID_IN(Register.ININVDUPCNT, "invalid", bits(15, 0)),
    DUPLICATES_IN(Register.ININVDUPCNT, "duplicates", bits(31, 16)),
    ALL_IN(Register.INALLDRPPKTCNT, "all", bits(15, 0)),
    DROPPED_IN(Register.INALLDRPPKTCNT, "dropped", bits(31, 16)),
    RESPONDER_IDLE(Register.RESPHNDSTS, "idle", bit(16)),
    BAD_PACKET_INTERRUPT(Register.INTSTS, "badPacket", bit(0)),
    MAD_INTERRUPT(Register.INTSTS, "madReceived", bit(1)),
    BYPASS_INTERRUPT(Register.INTSTS, "bypass", bit(2), 0, 0),
    RNR_INTERRUPT(Register.INTSTS, "rnrNakSent", bit(3)),
    SEND_INTERRUPT(Register.INTSTS, "sendDone", bit(4)),
    BAD_WQE_INTERRUPT(Register.INTSTS, "badWqeOpcode", bit(5)),
    DATA_INTERRUPT(Register.INTSTS, "dataReceived", bit(6)),
    FATAL_INTERRUPT(Register.INTSTS, "qpFatal", bit(7)),
    CNP_INTERRUPT(Register.INTSTS, "cnp", 0, bit(8), bit(8)),

    ENABLE(Register.QPCONF, "enable", bit(0)),
    ACK_COALESCING(Register.QPCONF, "ackCoalescing", bit(1), 0, 0),
    RQ_INTERRUPT(Register.QPCONF, "rqInterrupt", bit(2)),
    CQ_INTERRUPT(Register.QPCONF, "cqInterrupt", bit(3)),
    HANDSHAKE_OFF(Register.QPCONF, "handshakeOff", bit(4)),
    WRITE_CQES(Register.QPCONF, "writeCqes", bit(5)),
    UNDER_RECOVERY(Register.QPCONF, "underRecovery", bit(6)),
    IPV6(Register.QPCONF, "ipv6", bit(7)),
    MTU(Register.QPCONF, "mtu", bits(10, 8)),
    SLOT_UNITS(Register.QPCONF, "rqSlot", bits(31, 16)),
    TRAFFIC_CLASS(Register.QPADVCONF, "trafficClass", bits(5, 0)),
    TTL(Register.QPADVCONF, "ttl", bits(15, 8)),
    PKEY(Register.QPADVCONF, "pkey", bits(31, 16)),
    CQ_HEAD(Register.CQHEAD, "index", bits(15, 0)),
    RQ_CONSUMER(Register.RQCI, "index", bits(15, 0)),
    SQ_PRODUCER(Register.SQPI, "index", bits(15, 0)),
    SQ_DEPTH(Register.QDEPTH, "sqDepth", bits(15, 0)),
    RQ_DEPTH(Register.QDEPTH, "rqDepth", bits(31, 16)),
    SEND_PSN(Register.SQPSN, "psn", bits(23, 0)),
    LAST_PSN(Register.LSTRQREQ, "psn", bits(23, 0)),
    LAST_OPCODE(Register.LSTRQREQ, "opcode", bits(31, 24)),
    PEER_QPN(Register.DESTQPCONF, "qpn", bits(23, 0)),
    ACK_TIMEOUT(Register.TIMEOUTCONF, "ackTimeout", bits(4, 0), bits(5, 0), bits(5, 0)),
    RETRIES(Register.TIMEOUTCONF, "retries", bits(10, 8)),
    RNR_RETRIES(Register.TIMEOUTCONF, "rnrRetries", bits(13, 11)),
    RNR_TIMER(Register.TIMEOUTCONF, "rnrTimer", bits(20, 16)),
    SSN(Register.STATSSN, "ssn", bits(23, 0)),
    MSN(Register.STATMSN, "msn", bits(23, 0)),
    FATAL(Register.STATQP, "fatal", bit(0)),
    RQ_OVERFLOW(Register.STATQP, "rqOverflow", bit(1)),
    SQ_FULL(Register.STATQP, "sqFull", bit(2)),
    OUTSTANDING_FULL(Register.STATQP, "outstandingFull", bit(3)),
    CQ_FULL(Register.STATQP, "cqFull", bit(4)),
    SQ_EMPTY(Register.STATQP, "sqEmpty", bit(9)),
    OUTSTANDING_EMPTY(Register.STATQP, "outstandingEmpty", bit(10)),
    RETRIED(Register.STATQP, "retried", bit(11)),
    NAK_SYNDROME(Register.STATQP, "nakSyndrome", bits(22, 16)),
    CURRENT_RETRIES(Register.STATQP, "retryCount", bits(26, 24)),
    CURRENT_RNR_RETRIES(Register.STATQP, "rnrCount", bits(30, 28)),
    SQ_CURRENT(Register.STATCURSQPTR, "index", bits(15, 0)),
    RESPONSE_PSN(Register.STATRESPSN, "psn", bits(23, 0)),
    RQ_PRODUCER(Register.STATRQPIDB, "index", bits(15, 0)),
    DOMAIN(Register.PD, "pd", bits(23, 0)),

    REGION_DOMAIN(Register.MR_PD, "pd", bits(23, 0)),
    REGION_KEY(Register.MR_KEY, "key", bits(7, 0)),
    REGION_ACCESS(Register.MR_ACCESS, "access", bits(3, 0)),
    REGION_LENGTH_HIGH(Register.MR_ACCESS, "lengthHigh", 0, bits(31, 16), bits(31, 16));

    /** {@link #SLOT_UNITS} counts in these, and {@link #MTU} doubles from here. */
    public static final int UNIT_BYTES = 256;

    private final Register register;
    private final String label;
    private final int v1;
    private final int v3;
    private final int v4;

    Field(Register register, String label, int mask) {
        this(register, label, mask, mask, mask);
    }

    Field(Register register, String label, int v1, int v3, int v4) {
        this.register = register;
        this.label = label;
        this.v1 = v1;
        this.v3 = v3;
        this.v4 = v4;
    }

    private static int bit(int position) {
        return 1 << position;
    }

    private static int bits(int high, int low) {
        return (-1 >>> (31 - high)) & (-1 << low);
    }

    public Register register() {
        return register;
    }

    public int mask(Generation generation) {
        return switch (generation) {
            case V1 -> v1;
            case V3 -> v3;
            case V4 -> v4;
        };
    }

    public int extract(Generation generation, int word) {
        int mask = mask(generation);
        return (word & mask) >>> Integer.numberOfTrailingZeros(mask);
    }

    /** Returns the word unchanged if this generation lacks the field. */
    public int insert(Generation generation, int word, int value) {
        int mask = mask(generation);
        if (mask == 0) {
            return word;
        }
        int max = extract(generation, mask);
        if (value < 0 || value > max) {
            throw new IllegalArgumentException(register + "." + label + " is " + value + ", but must be 0 to " + max);
        }
        return (word & ~mask) | (value << Integer.numberOfTrailingZeros(mask));
    }

    /** A register's fields by label, lowest bits first. */
    public static Map<String, Integer> decode(Generation generation, Register register, int word) {
        Map<String, Integer> values = new LinkedHashMap<>();
        for (Field field : of(register)) {
            if (field.mask(generation) != 0) {
                values.put(field.label, field.extract(generation, word));
            }
        }
        return Collections.unmodifiableMap(values);
    }

    /** The outcome of {@link #decode} for people. A flag shows as its name, and only if it is set. */
    public static String describe(Register register, Map<String, Integer> values) {
        StringJoiner text = new StringJoiner(" ");
        for (Field field : of(register)) {
            Integer value = values.get(field.label);
            if (value == null) {
                continue;
            }
            if (Integer.bitCount(field.v1 | field.v3 | field.v4) > 1) {
                text.add(field.label + "=" + field.show(value));
            } else if (value != 0) {
                text.add(field.label);
            }
        }
        return text.toString();
    }

    private static List<Field> of(Register register) {
        // The enable register has a bit for each cause, in the same place.
        Register owner = register == Register.INTEN ? Register.INTSTS : register;
        List<Field> fields = new ArrayList<>();
        for (Field field : values()) {
            if (field.register == owner) {
                fields.add(field);
            }
        }
        return fields;
    }

    private String show(int value) {
        if (this == MTU) {
            return value + (value > 4 ? "(invalid)" : "(" + (UNIT_BYTES << value) + "B)");
        }
        if (this == SLOT_UNITS) {
            return value + "(" + UNIT_BYTES * value + "B)";
        }
        return switch (label) {
            case "psn", "opcode", "pkey", "key", "nakSyndrome" -> "0x" + Integer.toHexString(value);
            default -> Integer.toString(value);
        };
    }
}
