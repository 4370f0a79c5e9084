package io.rocecm.testkit.conform;

import java.util.List;
import java.util.stream.Stream;

/** What can be wrong with a {@link ToyNic}, and the built-in scenarios that must notice, without their "data-". */
enum Flaw {
    NO_ACKS("write send"),
    NO_RESPONSES("read"),
    LOSES_WRITES("read-back"),
    EMPTY_NEEDS_KEY("write-empty"),
    EMPTY_READ_TAKES_NO_PSN("read-empty"),
    KEEPS_PADDING("write-one-byte write-below-mtu send-one-byte send-below-mtu"),
    REFUSES_FULL_LAST("write-mtu send-mtu"),
    RESTARTS_EACH_PACKET("write-above-mtu write-long send-above-mtu"),
    READS_WHOLE_WORDS("read-one-byte read-below-mtu"),
    ADDS_EMPTY_RESPONSE("read-mtu"),
    READ_TAKES_ONE_PSN("read-above-mtu read-long"),
    IGNORES_ADDRESS("offset"),
    REGION_A_BYTE_SHORT("region-end"),
    ACKS_ONLY_AT_END("ack-mid-message"),
    LOSES_UNASKED("unasked"),
    REFUSES_EMPTY_SEND("send-empty"),
    IMMEDIATE_AS_PAYLOAD("send-immediate write-immediate"),
    IGNORES_DUPLICATES("duplicate-write read-again"),
    REPEATS_DUPLICATES("duplicate-write-once duplicate-send duplicate-atomic"),
    DUPLICATE_RESTARTS_MESSAGE("duplicate-mid-message"),
    COUNTS_DUPLICATES("duplicate-msn"),
    COUNTS_PACKETS("msn"),
    NAK_NAMES_WHAT_CAME("gap"),
    NAKS_EACH_PACKET("gap-one-nak"),
    WRITES_AFTER_GAP("gap-dropped"),
    NAKS_ONLY_ONCE("gap-twice"),
    GAP_ENDS_MESSAGE("gap-mid-message"),
    TAIL_FROM_START("read-tail"),
    COMPARES_WITHOUT_WRAP("psn-window"),
    DUE_PSN_DOES_NOT_WRAP("psn-wrap"),
    IGNORES_KEY("write-wrong-key read-wrong-key"),
    IGNORES_RANGE("write-past-end read-past-end"),
    WRITES_BEFORE_CHECKING("refused-write"),
    IGNORES_ORDER("middle-without-first unfinished-message"),
    IGNORES_MTU("short-first long-packet"),
    IGNORES_RETH_LENGTH("reth-too-short reth-too-long"),
    IGNORES_QPN("wrong-qpn"),
    IGNORES_PKEY("wrong-pkey"),
    IGNORES_ICRC("bad-icrc"),
    DROPS_MARKED_PACKETS("ip-fields"),
    ONE_READ_AT_A_TIME("read-depth"),
    RNR_TAKES_A_PSN("rnr"),
    ATOMICS_RETURN_NEW_VALUE("fetch-add"),
    ALWAYS_SWAPS("compare-swap"),
    STARTS_AT_OWN_PSN("first-psn"),
    FIXED_MTU("segmentation"),
    ACKS_DO_NOT_WRAP("requester-wrap"),
    NO_TIMER("timeout-resend"),
    LATE_TIMER("timeout-resend"),
    IGNORES_NAKS("nak-resend"),
    RESENDS_AS_FIRST("nak-mid-message"),
    NO_RNR_WAIT("rnr-wait"),
    ONE_RETRY("retry-count"),
    RETRIES_FOR_EVER("retry-limit rnr-retry-limit"),
    NEEDS_EACH_ACK("coalesced-ack"),
    ANY_ACK_SETTLES("duplicate-ack"),
    REMEMBERS_FUTURE_ACK("future-ack"),
    IGNORES_FATAL_NAK("fatal-nak"),
    DIES_OF_CNP("cnp"),
    OWN_READ_TAKES_ONE_PSN("rping-read"),
    RETH_HAS_PACKET_LENGTH("rping-write"),
    IGNORES_RESPONSE_GAP("rping-lost-response");

    private final String names;

    Flaw(String names) {
        this.names = names;
    }

    List<String> scenarios() {
        return Stream.of(names.split(" ")).map(name -> "data-" + name).toList();
    }
}
