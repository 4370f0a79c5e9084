package io.rocecm.capture.replay;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.match.PacketMatcher;
import io.rocecm.capture.mpa.Signature;
import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Sorts a capture's CM messages into scripts, as the analysis matches them, and hands each over once nothing more is to
 * be expected for it. Scripts that share a queue pair are handed over together.
 */
final class Scripts {
    /** About 100 MB, or 80,000 established connections. */
    private static final int MAX_HELD_MESSAGES = 250_000;

    private static final int MAX_WAITING = 30_000;
    private static final int MAX_ENDED = 4096;
    private static final int MAX_LINKED = 16;

    /** With how long a script may be silent and still go on. */
    private enum Phase {
        ENDED(Duration.ofSeconds(10).toNanos()),
        WAITING(Duration.ofMinutes(5).toNanos()),
        ESTABLISHED(Long.MAX_VALUE);

        final long patience;

        Phase(long patience) {
            this.patience = patience;
        }
    }

    private record QueuePair(Role owner, Host client, Host server, int qpn, long guid) {}

    private static final class Entry {
        final Script script;
        final List<Long> numbers = new ArrayList<>(1);
        final List<QueuePair> queuePairs = new ArrayList<>(2);
        List<Entry> group = new ArrayList<>(List.of(this));
        Phase phase = Phase.WAITING;
        boolean ending;

        Entry(Script script) {
            this.script = script;
        }
    }

    private final Dissector dissector = new Dissector();
    private final PacketMatcher matcher = new PacketMatcher();
    private final Ledger ledger = matcher.ledger;

    private final Map<Long, Entry> byNumber = new HashMap<>();
    private final Map<QueuePair, Entry> byQueuePair = new HashMap<>();
    private final Map<Phase, Set<Entry>> longestSilentFirst = new EnumMap<>(Phase.class);
    private final Consumer<List<Script>> complete;
    private long now;
    private long count;
    private long unusedFrames;
    private int held;
    private boolean sawIwarp;

    Scripts(Consumer<List<Script>> complete) {
        this.complete = complete;
    }

    /** The time of the latest frame. */
    long now() {
        return now;
    }

    long count() {
        return count;
    }

    long unusedFrames() {
        return unusedFrames;
    }

    boolean sawIwarp() {
        return sawIwarp;
    }

    void add(CapturedFrame frame) {
        now = frame.hasTime() ? Math.max(now, frame.timeNanos()) : now;
        Packet packet = dissector.dissect(frame);
        matcher.accept(packet);
        if (packet.isCopy()) {
            return;
        }
        if (packet.kind() == Packet.Kind.CM) {
            if (ledger.connectionOfFrame() == 0) {
                unusedFrames++;
            } else if (ledger.frameIsProbe()) {
                noteProbe(packet);
            } else {
                file(packet, ledger.frameIsFromClient() ? Role.CLIENT : Role.SERVER);
            }
            handOverSilent();
        } else if (packet.kind() == Packet.Kind.TRANSPORT && !in(Phase.WAITING).isEmpty()) {
            onData();
        } else if (packet.kind() == Packet.Kind.TCP && !sawIwarp) {
            sawIwarp = Signature.isMpa(packet);
        }
    }

    void finish() {
        List<Entry> rest = longestSilentFirst.values().stream()
                .flatMap(Set::stream)
                .sorted(Comparator.comparingLong(entry -> entry.script.number))
                .toList();
        rest.forEach(this::handOver);
    }

    private void onData() {
        Entry entry = byNumber.get(ledger.connectionOfFrame());
        if (entry != null
                && ledger.frameIsFromClient()
                && entry.phase == Phase.WAITING
                && !entry.ending
                && entry.script.earlyDataNanos.isEmpty()) {
            entry.script.earlyDataNanos = OptionalLong.of(now);
            move(entry, Phase.ESTABLISHED);
        }
    }

    private void noteProbe(Packet packet) {
        Entry entry = byNumber.get(ledger.connectionOfFrame());
        if (entry != null && entry.script.firstProbe == null) {
            entry.script.firstProbe = Message.of(
                    packet,
                    packet.message(),
                    now,
                    packet.source().equals(entry.script.client) ? Role.CLIENT : Role.SERVER);
        }
    }

    private void file(Packet packet, Role sender) {
        CmMessage body = packet.message();
        Entry entry =
                byNumber.computeIfAbsent(ledger.connectionOfFrame(), number -> entryFor(number, packet, body, sender));
        if (body instanceof Req req && !entry.script.has(MessageType.REQ)) {
            link(entry, sender, req.localQpn(), req.localCaGuid());
        } else if (body instanceof Rep rep && !entry.script.has(MessageType.REP)) {
            link(entry, sender, rep.localQpn(), rep.localCaGuid());
        }
        append(entry, packet, body, sender);
    }

    /** A REQ that comes again after the end is played to the endpoint that remembers the first. */
    private Entry entryFor(long number, Packet packet, CmMessage body, Role sender) {
        Entry entry = body instanceof Req req
                ? byQueuePair.get(
                        new QueuePair(sender, packet.source(), packet.destination(), req.localQpn(), req.localCaGuid()))
                : null;
        if (entry == null || !entry.script.opening().body().equals(body) || entry.numbers.size() == MAX_LINKED) {
            count++;
            entry = new Entry(new Script(number, packet, sender));
        }
        entry.numbers.add(number);
        return entry;
    }

    /** Joins the group of whoever offered this queue pair before. */
    private void link(Entry entry, Role owner, int qpn, long guid) {
        QueuePair queuePair = new QueuePair(owner, entry.script.client, entry.script.server, qpn, guid);
        entry.queuePairs.add(queuePair);
        Entry older = byQueuePair.put(queuePair, entry);
        if (older != null && !older.ending && entry.group.size() == 1 && older.group.size() < MAX_LINKED) {
            entry.group = older.group;
            entry.group.add(entry);
        }
    }

    private void append(Entry entry, Packet packet, CmMessage body, Role sender) {
        if (entry.script.messages.size() == Script.MAX_MESSAGES) {
            entry.script.cutShort = true;
            return;
        }
        Message message = Message.of(packet, body, now, sender);
        entry.script.messages.add(message);
        held++;
        boolean ends = message.is(MessageType.REJ, MessageType.DREP, MessageType.SIDR_REP);
        entry.ending |= ends || message.is(MessageType.DREQ);
        if (ends) {
            move(entry, Phase.ENDED);
        } else if (message.is(MessageType.DREQ)) {
            move(entry, Phase.WAITING);
        } else {
            move(
                    entry,
                    message.is(MessageType.RTU) && !entry.script.has(MessageType.DREQ)
                            ? Phase.ESTABLISHED
                            : entry.phase);
        }
    }

    private void move(Entry entry, Phase phase) {
        in(entry.phase).remove(entry);
        entry.phase = phase;
        in(phase).add(entry);
    }

    private Set<Entry> in(Phase phase) {
        return longestSilentFirst.computeIfAbsent(phase, unused -> new LinkedHashSet<>());
    }

    private void handOverSilent() {
        for (Phase phase : Phase.values()) {
            Set<Entry> queue = in(phase);
            while (!queue.isEmpty()) {
                Entry oldest = queue.iterator().next();
                boolean over = now - oldest.script.last().nanos() > phase.patience
                        || (phase == Phase.ENDED && queue.size() > MAX_ENDED);
                if (!over && held <= MAX_HELD_MESSAGES && (phase != Phase.WAITING || queue.size() <= MAX_WAITING)) {
                    break;
                }
                oldest.script.cutShort |= !over && phase != Phase.ENDED;
                handOver(oldest);
            }
        }
    }

    /** A linked script waits for the last of its group. */
    private void handOver(Entry entry) {
        in(entry.phase).remove(entry);
        if (entry.group.stream().anyMatch(member -> in(member.phase).contains(member))) {
            return;
        }
        for (Entry member : entry.group) {
            member.queuePairs.forEach(queuePair -> byQueuePair.remove(queuePair, member));
            member.numbers.forEach(byNumber::remove);
            held -= member.script.messages.size();
        }
        complete.accept(entry.group.stream()
                .map(member -> member.script)
                .sorted(Comparator.comparingLong(script -> script.number))
                .toList());
    }
}
