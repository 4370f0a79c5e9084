package io.rocecm.testkit.conform;

import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.Timeouts;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.Psn;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One connection or attempt: the ids of both ends, what has passed between them, and what the peer has sent unread. */
final class Conversation {
    private static final int MAX_KEPT = 1024;

    /** A message from the peer. A repeat has the MAD of an earlier one. */
    record Heard(Message message, long time, boolean repeat) {}

    final InetAddress local;
    final InetAddress peer;
    final Deque<Heard> unread = new ArrayDeque<>();
    /** The peer's REQ or REPs. It should make only one. */
    final List<Message> offers = new ArrayList<>();

    final DataChannel data;

    String name = "";
    /** When a step last sent or took a message here. */
    long lastStepTime;

    private final Target target;
    private final Map<MessageType, Message> sent = new EnumMap<>(MessageType.class);
    private final Map<MessageType, Message> heard = new EnumMap<>(MessageType.class);
    private final Map<MessageType, Message> latest = new EnumMap<>(MessageType.class);
    private final List<Message> distinct = new ArrayList<>();
    private final long startingPsn;
    private final long sourcePort;
    private long commId;
    private long qpn;
    private long guid;
    private long transactionId;
    /** Made up until the peer tells us, so that a step can speak of a connection that the peer never had. */
    private long peerCommId;

    private long peerQpn;
    private boolean ended;
    private DataPeer.@Nullable Link byHand;
    /** The type of our message that the peer has yet to answer, and when it last went out. */
    private @Nullable MessageType question;

    private long lastAsked;
    private int requestRepeats;
    private long repeatInterval;

    Conversation(Target target, InetAddress local, InetAddress peer, long guid, int qpn, RandomGenerator random) {
        this.target = target;
        this.local = local;
        this.peer = peer;
        this.guid = guid;
        this.qpn = qpn;
        commId = random.nextLong(1, 0xFFFF_FFFFL);
        transactionId = random.nextLong();
        startingPsn = random.nextLong(Psn.COUNT);
        sourcePort = random.nextLong(Udp.FIRST_SOURCE_PORT, 1 << 16);
        peerCommId = random.nextLong(1, 0xFFFF_FFFFL);
        peerQpn = random.nextLong(2, 1 << 24);
        data = new DataChannel(this::link, target.dataPeer().region());
    }

    void connectByHand(DataPeer.Link link) {
        byHand = link;
        qpn = link.ownQpn();
    }

    /** What the handshake has settled so far. */
    private DataPeer.Link link() {
        if (byHand != null) {
            return byHand;
        }
        Message ours = sent.get(isPeersRequest() ? MessageType.REP : MessageType.REQ);
        Message theirs = offers.isEmpty() ? null : offers.get(0);
        Message req = isPeersRequest() ? theirs : ours;
        return new DataPeer.Link(
                (int) peerQpn,
                theirs == null ? 0 : (int) theirs.get("startingPsn"),
                (int) qpn,
                (int) (ours == null ? startingPsn : ours.get("startingPsn")),
                Mtu.ofCode(req == null ? 0 : (int) req.get("pathMtu"))
                        .orElse(Mtu.MTU_1024)
                        .bytes(),
                theirs == null || ours == null
                        ? 0
                        : (int) Math.min(theirs.get("responderResources"), ours.get("initiatorDepth")));
    }

    /** The time after which the peer should resend data; empty if no REQ has said. */
    OptionalLong ackTimeout() {
        Message req = latest.get(MessageType.REQ);
        return req == null ? OptionalLong.empty() : OptionalLong.of(nanos(req, "primaryPath.ackTimeout"));
    }

    /** A number that differs from one connection to the next. */
    long salt() {
        return (sourcePort << Integer.SIZE) | startingPsn;
    }

    /** A correct message for this connection, much as Linux would fill it in. */
    Message compose(MessageType type) {
        Message message = Message.blank(type)
                .set("mad.transactionId", transactionId)
                .set("localCommId", commId)
                .set("requestId", commId)
                .set("remoteCommId", peerCommId)
                .set("localQpn", qpn)
                .set("remoteQpn", peerQpn)
                .set("localCaGuid", guid)
                .set("startingPsn", startingPsn)
                .set("serviceId", target.service().serviceId())
                .set("rnrRetryCount", 7);
        Message request = heard.get(MessageType.REQ);
        Message disconnect = heard.get(MessageType.DREQ);
        return switch (type) {
            case REQ -> withIpCmHeader(withPath(message));
            case SIDR_REQ -> withIpCmHeader(message);
            case REP ->
                withData(message, "privateData")
                        .set("responderResources", request == null ? 0 : Math.min(request.get("initiatorDepth"), 1))
                        .set("initiatorDepth", request == null ? 0 : Math.min(request.get("responderResources"), 1))
                        .set("targetAckDelay", 15);
            case MRA -> message.set("subject", request == null ? 1 : 0).set("serviceTimeout", 24);
            case REJ ->
                message.set("subject", request == null ? 1 : 0).set("reason", RejectReason.CONSUMER_REJECT.code());
            case DREP ->
                disconnect == null
                        ? message
                        : message.set("mad.transactionId", disconnect.get("mad.transactionId"))
                                .set("remoteCommId", disconnect.get("localCommId"));
            default -> message;
        };
    }

    private Message withPath(Message req) {
        setAddress(req, "primaryPath.localGid", local);
        setAddress(req, "primaryPath.remoteGid", peer);
        return req.set("responderResources", 1)
                .set("initiatorDepth", 1)
                .set("remoteResponseTimeout", 20)
                .set("localResponseTimeout", 20)
                .set("maxCmRetries", 15)
                .set("retryCount", 7)
                .set("pathMtu", Mtu.MTU_1024.code())
                .set("primaryPath.hopLimit", 64)
                .set("primaryPath.ackTimeout", 14);
    }

    private Message withIpCmHeader(Message request) {
        if (!ServiceId.isIpCm(target.service().serviceId())) {
            return withData(request, "privateData");
        }
        setAddress(request, "ipcm.source", local);
        setAddress(request, "ipcm.destination", peer);
        return withData(request, "ipcm.data")
                .set("ipcm.ipVersion", peer instanceof Inet6Address ? 6 : 4)
                .set("ipcm.sourcePort", sourcePort);
    }

    private Message withData(Message message, String field) {
        Slot slot = Slot.of(message.type, field);
        return message.set(slot, slot.filled(target.data().toBytes()));
    }

    private static void setAddress(Message message, String field, InetAddress address) {
        Slot slot = Slot.of(message.type, field);
        message.set(slot, slot.address(address.getAddress()));
    }

    /** Our ids become whatever our REQ or REP says, so that later messages follow a step that overrides them. */
    void onSent(Message message, long now) {
        if (message.type == MessageType.REQ || message.type == MessageType.REP) {
            commId = message.get("localCommId");
            qpn = message.get("localQpn");
            guid = message.get("localCaGuid");
        }
        if (message.type == MessageType.REQ) {
            transactionId = message.get("mad.transactionId");
        }
        sent.put(message.type, message);
        latest.put(message.type, message);
        lastStepTime = now;
        forgetRepeats();
    }

    /** Starts the clock, if the message is one that the peer should answer at once. */
    void onAsked(MessageType type, long now) {
        boolean asks = switch (type) {
            case REQ -> !isAnswered();
            case REP -> !hasHeard(MessageType.RTU);
            case DREQ, SIDR_REQ -> true;
            default -> false;
        };
        if (asks) {
            question = type;
            lastAsked = now;
        }
    }

    void onRequestRepeated(long now) {
        requestRepeats++;
        lastAsked = now;
    }

    /** How long the peer took at least, if this message is the answer that was outstanding. */
    OptionalLong answerTime(Message message, long time) {
        boolean answers = switch (message.type) {
            case REP, REJ -> question == MessageType.REQ;
            case RTU -> question == MessageType.REP;
            case DREP -> question == MessageType.DREQ;
            case SIDR_REP -> question == MessageType.SIDR_REQ;
            default -> false;
        };
        if (!answers) {
            return OptionalLong.empty();
        }
        question = null;
        return OptionalLong.of(time - lastAsked);
    }

    boolean awaitsDrep() {
        return question == MessageType.DREQ;
    }

    long lastAsked() {
        return lastAsked;
    }

    int requestRepeats() {
        return requestRepeats;
    }

    /** The longest that the peer took to repeat a message that a step expected again. */
    long repeatInterval() {
        return repeatInterval;
    }

    boolean isFor(TransportPacket packet) {
        return packet.destinationQp() == qpn;
    }

    Heard onHeard(Message message, long time) {
        Heard news = new Heard(message, time, distinct.stream().anyMatch(message::repeats));
        if (unread.size() < MAX_KEPT) {
            unread.add(news);
        }
        if (!news.repeat() && distinct.size() < MAX_KEPT) {
            distinct.add(message);
            learn(message);
        }
        return news;
    }

    private void learn(Message message) {
        heard.put(message.type, message);
        if (message.type == MessageType.REQ || message.type == MessageType.REP) {
            if (offers.isEmpty()) {
                peerCommId = message.get("localCommId");
                peerQpn = message.get("localQpn");
            }
            if (offers.isEmpty() && message.type == MessageType.REQ) {
                transactionId = message.get("mad.transactionId");
            }
            offers.add(message);
            ended = false;
        } else if (message.type == MessageType.DREP) {
            ended |= message.get("remoteCommId") == commId && message.get("localCommId") == peerCommId;
        } else if (message.type == MessageType.REJ) {
            // A client that refuses a stale REP goes on waiting for another.
            ended |= !isPeersRequest() || message.get("reason") != RejectReason.STALE_CONNECTION.code();
        }
    }

    /** A step has taken this message, so later ones may refer to it. */
    void onTaken(Heard taken) {
        if (taken.repeat()) {
            repeatInterval = Math.max(repeatInterval, taken.time() - lastStepTime);
        }
        latest.put(taken.message().type, taken.message());
        lastStepTime = taken.time();
    }

    void forgetRepeats() {
        unread.removeIf(Heard::repeat);
        data.forgetRepeats();
    }

    /** How surely a message is meant for this connection; 0 for not at all. One wrong id must not hide a message. */
    int claim(Message message) {
        String ours = message.has("remoteCommId") ? "remoteCommId" : "requestId";
        return (message.has(ours) && message.get(ours) == commId ? 4 : 0)
                + (message.get("mad.transactionId") == transactionId ? 2 : 0)
                + (message.has("localCommId") && message.get("localCommId") == peerCommId ? 1 : 0);
    }

    /** The ids that a message from the peer must carry for Linux to find its connection. */
    Map<String, Long> idsOwedBy(Message message) {
        Map<String, Long> ids = new LinkedHashMap<>();
        Message question = message.type == MessageType.DREP ? sent.get(MessageType.DREQ) : null;
        boolean withdrawal = message.type == MessageType.REJ && message.get("reason") == RejectReason.TIMEOUT.code();
        if (question != null) {
            ids.put("localCommId", question.get("remoteCommId"));
            ids.put("remoteCommId", question.get("localCommId"));
        } else if (message.has("remoteCommId")) {
            if (!offers.isEmpty() && message.type != MessageType.REJ) {
                ids.put("localCommId", peerCommId);
            }
            if (!withdrawal) {
                ids.put("remoteCommId", commId);
            }
        }
        return ids;
    }

    /** The time after which the peer should resend: what the REQ allows us, and for a client the round trip too. */
    long timeoutNanos() {
        Message req = latest.get(MessageType.REQ);
        if (req == null) {
            return 0;
        }
        return isPeersRequest()
                ? nanos(req, "remoteResponseTimeout") + nanos(req, "primaryPath.ackTimeout")
                : nanos(req, "localResponseTimeout");
    }

    static long nanos(Message message, String exponent) {
        return Timeouts.toNanos((int) message.get(exponent));
    }

    boolean isPeersRequest() {
        return heard.containsKey(MessageType.REQ);
    }

    /** Whether the peer has accepted or rejected our REQ. */
    boolean isAnswered() {
        return hasHeard(MessageType.REP) || hasHeard(MessageType.REJ);
    }

    /** The peer's REJ, unless it has also accepted. */
    Optional<Message> refusal() {
        return Optional.ofNullable(heard.get(MessageType.REJ)).filter(rej -> !hasHeard(MessageType.REP));
    }

    boolean isEstablished() {
        return hasHeard(MessageType.RTU) || (hasHeard(MessageType.REP) && hasSent(MessageType.RTU));
    }

    /** Whether the peer has said that it is done with this connection. */
    boolean hasEnded() {
        return ended;
    }

    boolean hasSent(MessageType type) {
        return sent.containsKey(type);
    }

    boolean hasHeard(MessageType type) {
        return heard.containsKey(type);
    }

    Message lastSent(MessageType type) {
        return Objects.requireNonNull(sent.get(type));
    }

    /** The last one that a step sent or took. The parser has made sure that there is one. */
    Message latest(MessageType type) {
        return Objects.requireNonNull(latest.get(type));
    }

    /** The REJ of a client that gives up. It does not know the listener's comm id, so it gives its own GUID. */
    Message withdrawal() {
        Slot info = Slot.of(MessageType.REJ, "additionalInfo");
        return compose(MessageType.REJ)
                .set("remoteCommId", 0)
                .set("subject", 2)
                .set("reason", RejectReason.TIMEOUT.code())
                .set("additionalInfoLength", Long.BYTES)
                .set(
                        info,
                        info.filled(
                                ByteBuffer.allocate(Long.BYTES).putLong(guid).array()));
    }
}
