package io.rocecm.ernic.map;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Why a packet is in the error buffer: the bits of the word ahead of its headers. That it opens the entry is inferred. */
public enum Syndrome {
    WRONG_MAC(0, "not our MAC"),
    IP_VERSION(2, "a wrong IP version"),
    IP_OPTIONS(3, "IPv4 options"),
    IP_FLAGS(5, "IPv4 flags other than DF alone"),
    FRAGMENT(6, "a fragment"),
    WRONG_ADDRESS(8, "not our IP address"),
    IP_CHECKSUM(9, "a bad IPv4 checksum"),
    IP_LENGTH(10, "a wrong IP length"),
    UDP_LENGTH(12, "a wrong UDP length"),
    BTH_VERSION(13, "a wrong BTH version"),
    QPN_OUT_OF_RANGE(14, "a QPN out of range"),
    QUEUE_PAIR_DISABLED(15, "a queue pair that is not enabled"),
    OPCODE_SEQUENCE(16, "opcodes out of sequence"),
    UNSUPPORTED_OPCODE(17, "an unsupported opcode"),
    PADDING(18, "padding in a First or Middle"),
    PAYLOAD_LENGTH(19, "a payload that does not fit the MTU"),
    RECEIVE_QUEUE_FULL(20, "a full receive ring"),
    PSN_SEQUENCE(21, "a PSN out of sequence"),
    AETH_SYNDROME(22, "a bad AETH syndrome"),
    BAD_RESPONSE(23, "a bad response or an invalid-request NAK"),
    WRONG_PEER_ADDRESS(27, "not from the queue pair's peer address"),
    WRONG_PEER_MAC(28, "not from the queue pair's peer MAC"),
    ICRC(30, "a bad ICRC"),
    FCS(31, "a bad FCS");

    private final int bit;
    private final String words;

    Syndrome(int bit, String words) {
        this.bit = bit;
        this.words = words;
    }

    public int mask() {
        return 1 << bit;
    }

    public static String describe(int word) {
        String causes = Arrays.stream(values())
                .filter(cause -> (word & cause.mask()) != 0)
                .map(cause -> cause.words)
                .collect(Collectors.joining(" and "));
        return "syndrome 0x%08x%s".formatted(word, causes.isEmpty() ? "" : ": " + causes);
    }
}
