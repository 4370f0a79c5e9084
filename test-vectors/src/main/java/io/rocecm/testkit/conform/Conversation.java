package io.rocecm.testkit.conform;

import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Timeouts;
import java.net.InetAddress;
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

/** One connection or attempt: what has passed between its ends, and what the peer has sent unread. */
final class Conversation {
    private static final int MAX_KEPT = 1024;

    /** A message from the peer. A repeat has the MAD of an earlier one. */
    record Heard(CmPacket message, long time, boolean repeat) {}

    final InetAddress local;
    final InetAddress peer;
    final Deque<Heard> unread = new ArrayDeque<>();
    /** The peer's REQ or REPs. It should make only one. */
    final List<CmPacket> offers = new ArrayList<>();

    final DataChannel data;
    final ConnectionIds ids;
    final OpenQuestion question = new OpenQuestion();

    String name = "";
    /** When a step last sent or took a message here. */
    long lastStepTime;

    private final MessageComposer composer;
    private final Map<MessageType, CmPacket> sent = new EnumMap<>(MessageType.class);
    private final Map<MessageType, CmPacket> heard = new EnumMap<>(MessageType.class);
    private final Map<MessageType, CmPacket> latest = new EnumMap<>(MessageType.class);
    private final List<CmPacket> distinct = new ArrayList<>();
    private boolean ended;
    private DataPeer.@Nullable Link byHand;
    private long repeatInterval;

    Conversation(Target target, InetAddress local, InetAddress peer, long guid, int qpn, RandomGenerator random) {
        this.local = local;
        this.peer = peer;
        ids = new ConnectionIds(guid, qpn, random);
        composer = new MessageComposer(target, local, peer, ids);
        data = new DataChannel(this::link, target.dataPeer().region());
    }

    void connectByHand(DataPeer.Link link) {
        byHand = link;
        ids.qpn = link.ownQpn();
    }

    /** What the handshake has settled so far. */
    private DataPeer.Link link() {
        if (byHand != null) {
            return byHand;
        }
        CmPacket ours = sent.get(isPeersRequest() ? MessageType.REP : MessageType.REQ);
        CmPacket theirs = offers.isEmpty() ? null : offers.get(0);
        CmPacket req = isPeersRequest() ? theirs : ours;
        return new DataPeer.Link(
                (int) ids.peerQpn,
                theirs == null ? 0 : (int) theirs.get("startingPsn"),
                (int) ids.qpn,
                (int) (ours == null ? ids.startingPsn : ours.get("startingPsn")),
                Mtu.ofCode(req == null ? 0 : (int) req.get("pathMtu"))
                        .orElse(Mtu.MTU_1024)
                        .bytes(),
                theirs == null || ours == null
                        ? 0
                        : (int) Math.min(theirs.get("responderResources"), ours.get("initiatorDepth")));
    }

    /** The time after which the peer should resend data; empty if no REQ has said. */
    OptionalLong ackTimeout() {
        CmPacket req = latest.get(MessageType.REQ);
        return req == null ? OptionalLong.empty() : OptionalLong.of(nanos(req, "primaryPath.ackTimeout"));
    }

    /** A number that differs from one connection to the next. */
    long salt() {
        return (ids.sourcePort << Integer.SIZE) | ids.startingPsn;
    }

    /** A correct message for this connection, much as Linux would fill it in. */
    CmPacket compose(MessageType type) {
        return composer.compose(type, heard.get(MessageType.REQ), heard.get(MessageType.DREQ));
    }

    void onSent(CmPacket message, long now) {
        ids.followOurs(message);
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
            question.onAsked(type, now);
        }
    }

    /** The longest that the peer took to repeat a message that a step expected again. */
    long repeatInterval() {
        return repeatInterval;
    }

    boolean isFor(TransportPacket packet) {
        return packet.destinationQp() == ids.qpn;
    }

    Heard onHeard(CmPacket message, long time) {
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

    private void learn(CmPacket message) {
        heard.put(message.type, message);
        if (message.type == MessageType.REQ || message.type == MessageType.REP) {
            if (offers.isEmpty()) {
                ids.learnFromOffer(message);
            }
            offers.add(message);
            ended = false;
        } else if (message.type == MessageType.DREP) {
            ended |= message.get("remoteCommId") == ids.commId && message.get("localCommId") == ids.peerCommId;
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

    /** The ids that a message from the peer must carry for Linux to find its connection. */
    Map<String, Long> idsOwedBy(CmPacket message) {
        Map<String, Long> owed = new LinkedHashMap<>();
        CmPacket dreq = message.type == MessageType.DREP ? sent.get(MessageType.DREQ) : null;
        boolean withdrawal = message.type == MessageType.REJ && message.get("reason") == RejectReason.TIMEOUT.code();
        if (dreq != null) {
            owed.put("localCommId", dreq.get("remoteCommId"));
            owed.put("remoteCommId", dreq.get("localCommId"));
        } else if (message.has("remoteCommId")) {
            if (!offers.isEmpty() && message.type != MessageType.REJ) {
                owed.put("localCommId", ids.peerCommId);
            }
            if (!withdrawal) {
                owed.put("remoteCommId", ids.commId);
            }
        }
        return owed;
    }

    /** The time after which the peer should resend: what the REQ allows us, and for a client the round trip too. */
    long timeoutNanos() {
        CmPacket req = latest.get(MessageType.REQ);
        if (req == null) {
            return 0;
        }
        return isPeersRequest()
                ? nanos(req, "remoteResponseTimeout") + nanos(req, "primaryPath.ackTimeout")
                : nanos(req, "localResponseTimeout");
    }

    static long nanos(CmPacket message, String exponent) {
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
    Optional<CmPacket> refusal() {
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

    CmPacket lastSent(MessageType type) {
        return Objects.requireNonNull(sent.get(type));
    }

    /** The last one that a step sent or took. The parser has made sure that there is one. */
    CmPacket latest(MessageType type) {
        return Objects.requireNonNull(latest.get(type));
    }

    /** The REJ of a client that gives up. */
    CmPacket withdrawal() {
        return composer.withdrawal();
    }
}
