package io.rocecm.testkit.conform;

/** What a generated test holds a peer to. Each is a required built-in scenario's, which says where it comes from. */
enum Rule {
    ACCEPT("A REQ draws a REP.", "handshake"),
    DISCONNECT("A DREQ draws a DREP, each time that it comes.", "lost-drep"),
    STAY("A DREQ that is damaged or names another queue pair is dropped.", "dreq-wrong-qpn"),
    ACKNOWLEDGE("A request that is due and asks for an ACK gets one.", "data-write"),
    READ("A READ that is due returns what was last written.", "data-read-back"),
    DUPLICATE("A duplicate is acknowledged again.", "data-duplicate-write"),
    READ_AGAIN("A READ is answered again, whole or in part.", "data-read-tail"),
    GAP("The first packet after a gap draws a NAK with the PSN that is due.", "data-gap"),
    ECHO("Each SEND is delivered once, and so comes back once.", "data-duplicate-send"),
    RESEND("A sequence NAK makes the peer resend.", "data-nak-resend"),
    ICRC("A request with a wrong ICRC is dropped.", "data-bad-icrc"),
    KEY("A request with a wrong key is refused with a NAK.", "data-write-wrong-key"),
    RANGE("A request past the region's end is refused with a NAK.", "data-read-past-end"),
    ORDER("A packet that continues no message is refused with a NAK.", "data-middle-without-first"),
    CUT("A first packet that is shorter than the MTU is refused with a NAK.", "data-short-first"),
    LENGTH("A WRITE whose RETH has another length than its payload is refused with a NAK.", "data-reth-too-short");

    final String text;
    final String scenario;

    Rule(String text, String scenario) {
        this.text = text;
        this.scenario = scenario;
    }
}
