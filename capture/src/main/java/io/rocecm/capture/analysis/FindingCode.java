package io.rocecm.capture.analysis;

import java.util.Locale;

/** The kinds of {@link Finding}. More may be added. */
public enum FindingCode {
    NO_RDMA_TRAFFIC(
            Severity.ERROR,
            "A RoCE NIC keeps its frames from the kernel. Capture on the RDMA device (tcpdump -i "
                    + "mlx5_0, with a libpcap built for RDMA), with ibdump, or on a switch's mirror port."),
    DAMAGED_CAPTURE(Severity.ERROR, "The frames before the damage are analysed. Copy the file again, in binary mode."),
    BAD_ICRC(
            Severity.ERROR,
            "Receivers drop such packets silently. Compute the ICRC last, over the finished IP "
                    + "packet, and send its low byte first."),
    BAD_HEADER(Severity.ERROR, "Linux drops such packets silently. Correct the header in the sender."),
    INVALID_FIELD(Severity.ERROR, "Linux refuses or ignores such a message. Correct the field in the sender."),
    WRONG_COMM_ID(
            Severity.ERROR,
            "The local id is always the sender's own, and the remote id is the one that its peer chose."),
    NO_LISTENER(
            Severity.ERROR,
            "Start the server, or check its port and the RDMA device that it is bound to. RoCE's ports "
                    + "are separate from TCP's."),
    CONSUMER_REJECT(
            Severity.ERROR,
            "Look in the log of the application that refused. On RoCE, Linux also sends this reason for a bad "
                    + "IP CM header, and when it cannot set up the queue pair."),
    STALE_CONNECTION(
            Severity.ERROR,
            "Connect again: the refusal makes the peer drop the old connection. Give every host its "
                    + "own GUID, and vary the first QPN after a restart."),
    REJECTED(Severity.ERROR, "Change what the reason names."),
    UNANSWERED(
            Severity.ERROR,
            "Check that the request reaches the server's RDMA interface on the right VLAN, that the "
                    + "client answers ARP or neighbour discovery, and that the listen backlog has room."),
    UNCONFIRMED(
            Severity.ERROR,
            "Check that the REP reaches the client, and that the client answers every REP with an RTU."),
    UNEXPECTED_PSN(
            Severity.ERROR,
            "Send from the PSN that the peer advertised and expect your own, afresh for each "
                    + "connection. A READ takes one PSN for each packet of its response."),
    WRONG_QPN(Severity.ERROR, "Address data and the DREQ to the QPN that the peer advertised."),
    MTU_MISMATCH(Severity.ERROR, "Program both queue pairs with the path MTU of the REQ."),
    READ_DEPTH_EXCEEDED(
            Severity.ERROR, "Keep outstanding READs and atomics within the depths of the REP, or ask for more."),
    FATAL_NAK(Severity.ERROR, "Both queue pairs are now in error. Check the request with that PSN."),
    STALLED_TRANSFER(
            Severity.ERROR,
            "Check that both queue pairs are ready and hold the agreed values, and that the link "
                    + "carries packets of the path MTU."),
    BAD_ACK(
            Severity.ERROR,
            "Acknowledge only PSNs that have arrived. A requester may ignore such an ACK, or take lost data for delivered."),
    BAD_SEQUENCE(
            Severity.ERROR,
            "Send each message as First, Middle and Last of one operation, with the length that its RETH gives."),
    VERSION_MISMATCH(Severity.ERROR, "Choose a GID index of the same RoCE version on both hosts."),
    ICMP_REFUSAL(
            Severity.ERROR, "Let UDP port 4791 through to an RDMA device, on a path that carries packets of the MTU."),
    BAD_MPA_FRAME(
            Severity.ERROR,
            "Open the stream with the exact key. The length is at most 512, and counts revision 2's four "
                    + "bytes. If the reply is not MPA, check the port."),
    DELIVERED_NOT_ANSWERED(
            Severity.ERROR,
            "The network is not at fault. Check that an iWARP listener owns the port, not a plain TCP one, "
                    + "and that its application accepts or rejects."),
    PEER_TO_PEER_MISMATCH(
            Severity.ERROR,
            "A revision 2 responder must echo the flag. Correct it, or turn the mode off in the initiator."),
    RTR_MISMATCH(
            Severity.ERROR,
            "The responder names a kind that was offered, and the initiator sends that kind before anything else."),
    MPA_MISMATCH(Severity.ERROR, "Answer in the form and revision of the request, with an ORD no higher than its IRD."),
    BAD_CRC(
            Severity.ERROR,
            "CRCs are on if either end asks. Cover length, padding and markers with CRC32c, and send its low byte first."),
    BAD_MARKER(
            Severity.ERROR,
            "Send markers exactly if the peer asks: one every 512 bytes, starting right behind the request or reply."),
    BAD_FPDU(
            Severity.ERROR,
            "The receiver will end the connection. Correct the field in the sender; each queue counts its MSNs from 1."),
    TERMINATED(
            Severity.ERROR, "The connection is over. Check the message that the cause names, in the other direction."),
    TRUNCATED_CAPTURE(
            Severity.WARNING,
            "What was captured is analysed. For the rest, capture with -s 0 and stop the capture before copying its file."),
    UNSUPPORTED_LINK_TYPE(Severity.WARNING, "Capture on an Ethernet or InfiniBand interface."),
    ANALYSIS_LIMIT(Severity.WARNING, "Split the capture by address, and analyse each part."),
    ABANDONED(Severity.WARNING, "Find out why the server was slow, or let the client wait longer."),
    RETRY_WITH_NEW_ID(
            Severity.WARNING,
            "Repeat a REQ unchanged, or use a new QPN. A server that got the first one refuses the second as stale."),
    CONFLICTING_REPLIES(
            Severity.WARNING,
            "A server must recognise a repeated REQ by its GUID and communication id, and repeat its first REP."),
    DISCONNECT_UNANSWERED(
            Severity.WARNING,
            "Linux sends the DREP only once its application disconnects too. Check that it does, and that the peer is up."),
    RECEIVER_NOT_READY(Severity.WARNING, "Post receive buffers earlier, or more of them."),
    HEAVY_LOSS(
            Severity.WARNING,
            "Check flow control and the drop counters along the path. A shorter ACK timeout makes each loss cheaper."),
    PAUSED(Severity.WARNING, "Find the slow receiver behind the sender of the pauses."),
    MARKS_WITHOUT_NOTICES(
            Severity.WARNING, "Turn on congestion notices in the receiver, and check that the capture includes them."),
    UNRESOLVED_NEIGHBOUR(Severity.WARNING, "Check the address and the VLAN, or add a static neighbour entry."),
    UNREADABLE_FRAME(Severity.WARNING, "Check the byte order of the hex. Bus beats need --beat-bytes."),
    RETRANSMISSION(Severity.NOTE, "A few are normal. Many mean loss, a full backlog or a slow application."),
    PACKET_LOSS(
            Severity.NOTE,
            "The transport usually recovers by itself. If it happens often, check flow control and the switches' drop counters."),
    CONGESTION(
            Severity.NOTE, "The sender is being slowed. If throughput suffers, check the ECN thresholds on the path."),
    TRANSACTION_ID(Severity.NOTE, "Linux does not mind, but Wireshark pairs messages by it. Echo the request's."),
    ONE_DIRECTION(Severity.NOTE, "Capture both directions to have the answers checked."),
    MISSED_FRAMES(
            Severity.NOTE,
            "This is no fault of the peers. A larger capture buffer or a narrower filter loses fewer frames."),
    MISSING_HANDSHAKE(
            Severity.NOTE,
            "Start the capture before connecting. Programs that exchange QPNs by themselves send no handshake."),
    DUPLICATE_FRAMES(
            Severity.NOTE, "Each is counted once. Mirror one port, or capture on one interface, to avoid them."),
    UNCHECKED_DATA(Severity.NOTE, "Use rocecm decode to see them."),
    FAILED_TCP(Severity.NOTE, "If that was an iWARP client, start the server, or check its address and port."),
    NO_CONNECTIONS(Severity.NOTE, "If you expected a handshake, start the capture earlier and check its filter."),
    SKIPPED_LINES(Severity.NOTE, "If one of them should be a frame, check its hex.");

    private final Severity severity;
    private final String advice;

    FindingCode(Severity severity, String advice) {
        this.severity = severity;
        this.advice = advice;
    }

    /** The name in reports, such as {@code bad-icrc}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The usual severity. An error becomes a warning where the peer put up with it, or the evidence is thin. */
    public Severity severity() {
        return severity;
    }

    /** What to do about it. */
    public String advice() {
        return advice;
    }
}
