package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Timeouts;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One run through the steps of a scenario. */
final class Play {
    /** A DREQ that comes this soon after our message may have crossed it, and excuses the lack of an answer. */
    private static final long CROSSING = Duration.ofMillis(500).toNanos();

    /** Linux's REQs ask for this. A peer may refuse to hold its resources for longer. */
    private static final long USUAL_TIMEOUT = Timeouts.toNanos(20);

    private final PacketSwitchboard board;
    private final Pace pace;
    private final Contact contact;
    /** Whether times follow the peer's pace and REQs are repeated, as from version 2. */
    private final boolean paced;

    private final Map<String, Conversation> connections = new LinkedHashMap<>();
    private final FieldValues values;
    /** Those whose REQ the tester repeats while it waits for the answer. */
    private final Set<Conversation> insistent = new HashSet<>();

    private final Set<Packet> taken = new HashSet<>();
    private final long start;
    private boolean keptSilence;
    private boolean endedInSilence;
    private long deafFor;

    Play(PacketSwitchboard board, Contact contact, boolean paced) {
        this.board = board;
        this.contact = contact;
        this.paced = paced;
        pace = board.pace;
        values = new FieldValues(board.target, pace, this::connection);
        start = now();
    }

    void run(List<ScenarioStep> steps) throws Setback, RunAbortedException {
        for (ScenarioStep step : steps) {
            if (step instanceof ScenarioStep.Send send) {
                send(send);
            } else if (step instanceof ScenarioStep.Expect expect) {
                expect(expect);
            } else if (step instanceof ScenarioStep.Silence silence) {
                keepSilence(silence);
            } else if (step instanceof ScenarioStep.Wait wait) {
                board.pause(watched(wait.time(), wait.connection(), wait.line()));
                connections.values().forEach(Conversation::forgetRepeats);
            } else if (step instanceof ScenarioStep.Close close) {
                board.closer.close(List.of(connection(close.connection())));
                board.pause(pace.recovery(board.closer.lastTimeout()));
            } else if (step instanceof ScenarioStep.Connect connect) {
                connect(connect);
            } else if (step instanceof ScenarioStep.SendData send) {
                data(send.connection(), send.line()).send(send);
            } else if (step instanceof ScenarioStep.ExpectData expect) {
                expectData(expect);
            } else if (step instanceof ScenarioStep.DataSilence silence) {
                long length = nanos(silence.time(), ackTimeout(silence.connection()), silence.line());
                keptSilence = true;
                endedInSilence |= length > 0;
                data(silence.connection(), silence.line()).keepSilence(silence.type(), length);
            }
        }
    }

    private void connect(ScenarioStep.Connect step) throws Setback, RunAbortedException {
        if (board.byHand.isPresent()) {
            connections.put(step.connection(), board.byHand.get().open(step.connection(), contact.local()));
        } else {
            run(step.handshake());
        }
    }

    /** All connections share the patterns of the first, so that one can read what another wrote. */
    private DataPlay data(String connection, int line) {
        return new DataPlay(
                board,
                connection(connection),
                connections.values().iterator().next().salt(),
                line);
    }

    private void expectData(ScenarioStep.ExpectData step) throws Setback, RunAbortedException {
        long timeout = ackTimeout(step.connection());
        OptionalLong within = step.within() == null
                ? OptionalLong.empty()
                : OptionalLong.of(nanos(step.within(), timeout, step.line()));
        // A requester may take up to four times the ACK timeout to notice it.
        boolean came = data(step.connection(), step.line())
                .expect(step, nanos(step.after(), timeout, step.line()), within, 4 * timeout + 2 * Pace.TICK);
        keptSilence |= !came;
        endedInSilence = !came;
    }

    private long ackTimeout(String connection) {
        return connection(connection).ackTimeout().orElse(pace.timeout());
    }

    boolean keptSilence() {
        return keptSilence;
    }

    /** Whether no step has seen the peer alive since a silence. */
    boolean endedInSilence() {
        return endedInSilence;
    }

    /** How long after the start the peer took a REQ that it had first ignored; otherwise 0. */
    long deafFor() {
        return deafFor;
    }

    private void send(ScenarioStep.Send step) throws Setback {
        if (!connections.containsKey(step.connection())) {
            // A restarted client may have another address than it had at the first contact.
            Optional<Conversation> first = connections.values().stream().findFirst();
            InetAddress local = first.map(known -> known.local).orElse(contact.local());
            InetAddress peer = first.map(known -> known.peer).orElse(contact.peer());
            connections.put(step.connection(), board.open(step.connection(), local, peer));
        }
        Conversation conversation = connection(step.connection());
        CmPacket message = step.again() ? conversation.lastSent(step.type()).copy() : conversation.compose(step.type());
        insistent.remove(conversation);
        if (paced && step.type() == MessageType.REQ && !step.again()) {
            message.withTimeouts(pace.timeoutCode());
            if (!step.once()) {
                insistent.add(conversation);
            }
        }
        message.set("bth.psn", board.wire.nextPsn());
        for (ScenarioStep.Term term : step.terms()) {
            message.set(term.slot(), values.resolve(term, conversation));
        }
        board.send(conversation, message);
    }

    private void expect(ScenarioStep.Expect step) throws Setback, RunAbortedException {
        if (!connections.containsKey(step.connection())) {
            connections.put(step.connection(), nextClient(step));
        }
        Conversation conversation = connection(step.connection());
        int times = values.count(step.times());
        for (int i = 1; i <= times; i++) {
            String due = !step.again()
                    ? CmPacket.one(step.type())
                    : "the " + step.type() + " again" + (times > 1 ? " (repeat " + i + " of " + times + ")" : "");
            long began = now();
            Conversation.Heard heard = next(step, conversation, due);
            taken.add(heard.message());
            inspect(step, conversation, heard);
            conversation.onTaken(heard);
            endedInSilence &= heard.time() - began < 0;
        }
    }

    private Conversation nextClient(ScenarioStep.Expect step) throws Setback, RunAbortedException {
        long began = now();
        long limit = step.within() == null ? contact.restart() : nanos(step.within(), step.connection(), step.line());
        Optional<Conversation> request = board.awaitRequest(limit);
        if (request.isPresent()) {
            endedInSilence = false;
            return board.take(request.get(), step.connection());
        }
        if (connections.isEmpty() && step.within() == null) {
            throw new RunAbortedException("the client has not come back in " + Pace.words(limit)
                    + "; it must be restarted in a loop" + board.clues());
        }
        throw missing(step, "a new REQ", began, limit);
    }

    private Conversation.Heard next(ScenarioStep.Expect step, Conversation conversation, String due)
            throws Setback, RunAbortedException {
        long began = now();
        long limit = limit(step, conversation);
        boolean extended = step.within() != null;
        while (awaitMessage(conversation, began + limit)) {
            Conversation.Heard heard = conversation.unread.remove();
            CmPacket message = heard.message();
            if (message.type == step.type()) {
                return heard;
            }
            if (message.type == MessageType.MRA && !extended) {
                limit += Math.min(Conversation.nanos(message, "serviceTimeout"), Pace.MRA_CAP);
                extended = true;
            } else if (isNews(heard)) {
                throw instead(step, due, conversation, heard);
            }
        }
        throw missing(step, due, conversation.lastStepTime, limit);
    }

    private long limit(ScenarioStep.Expect step, Conversation conversation) throws Setback {
        if (step.within() != null) {
            return nanos(step.within(), step.connection(), step.line());
        }
        double timeouts = step.again() ? 1.5 : 0;
        long limit = nanos(step.after(), step.connection(), step.line())
                + nanos(new ScenarioStep.Span(0, timeouts, 0), step.connection(), step.line());
        if (!paced) {
            return limit + pace.fullPatience();
        }
        long repeats = isInsisting(conversation) ? 2 * pace.timeout() : 0;
        return limit + pace.patience() + repeats + (step.again() ? 2 * Pace.TICK : 0);
    }

    private boolean isInsisting(Conversation conversation) {
        return insistent.contains(conversation)
                && !conversation.isAnswered()
                && !conversation.hasHeard(MessageType.MRA);
    }

    /** Meanwhile repeats an unanswered REQ, as often and as soon as the REQ itself says. */
    private boolean awaitMessage(Conversation conversation, long deadline) throws RunAbortedException {
        while (isInsisting(conversation)) {
            CmPacket req = conversation.lastSent(MessageType.REQ);
            long again = conversation.question.lastAsked() + Conversation.nanos(req, "remoteResponseTimeout");
            if (conversation.question.requestRepeats() >= req.get("maxCmRetries") || deadline - again < pace.answer()) {
                break;
            }
            if (board.await(again, () -> !conversation.unread.isEmpty())) {
                break;
            }
            board.repeatRequest(conversation);
        }
        boolean came = board.await(deadline, () -> !conversation.unread.isEmpty());
        if (came
                && conversation.question.requestRepeats() > 0
                && conversation.isAnswered()
                && insistent.remove(conversation)) {
            deafFor = conversation.question.lastAsked() - start;
        }
        return came;
    }

    private Setback missing(ScenarioStep.Expect step, String due, long since, long limit) {
        List<String> others = board.transcript().heardSince(since).stream()
                .filter(entry -> !taken.contains(entry.packet()))
                .map(entry -> describe(entry, step.connection()))
                .distinct()
                .limit(3)
                .toList();
        String came = others.isEmpty() ? "nothing" : "only " + String.join(" and ", others);
        Setback.Kind lack = step.within() == null ? Setback.Kind.SILENT : Setback.Kind.MISTIMED;
        return new Setback(
                step.assumed() ? Setback.Kind.NOT_APPLICABLE : lack,
                step.line(),
                came + " came in " + Pace.words(limit) + where(step.assumed(), due) + board.clues(),
                Symptom.missing(step));
    }

    private static String describe(Transcript.Entry entry, String connection) {
        String title = entry.packet().title();
        String what = entry.role() == Transcript.Role.HEARD_AGAIN ? "the " + title + " again" : CmPacket.one(title);
        if (entry.connection().equals(Transcript.STRAY)) {
            return what + " for no connection";
        }
        return entry.connection().equals(connection) ? what : what + " for connection " + entry.connection();
    }

    static String where(boolean assumed, String due) {
        return ", where " + due + (assumed ? " was needed to go on" : " was due");
    }

    private Setback instead(ScenarioStep.Expect step, String due, Conversation conversation, Conversation.Heard heard) {
        if (!hangsUp(conversation, heard)) {
            return new Setback(
                    step.assumed() ? Setback.Kind.NOT_APPLICABLE : Setback.Kind.WRONG,
                    step.line(),
                    "the peer sent " + CmPacket.one(heard.message().title()) + where(step.assumed(), due),
                    Symptom.instead(step, heard.message()));
        }
        long ignoredFor = heard.time() - conversation.lastStepTime;
        if (step.assumed() || ignoredFor <= (paced ? Math.max(pace.closingWait(), pace.silence()) : CROSSING)) {
            return hungUp(step.line());
        }
        return new Setback(
                Setback.Kind.MISTIMED,
                step.line(),
                "nothing came in the " + Pace.words(ignoredFor) + " before the peer's DREQ"
                        + where(step.assumed(), due),
                Symptom.missing(step));
    }

    /** An application may disconnect when it likes. With a REJ beside it, though, the DREQ is the CM's own doing. */
    private static boolean hangsUp(Conversation conversation, Conversation.Heard heard) {
        return heard.message().type == MessageType.DREQ
                && conversation.isEstablished()
                && conversation.unread.stream().noneMatch(later -> later.message().type == MessageType.REJ);
    }

    private Setback hungUp(int line) {
        return Setback.skip(
                line,
                "the peer disconnected first; its application must hold the connection for "
                        + Pace.words(paced ? 3 * pace.silence() : 4 * CROSSING));
    }

    private void inspect(ScenarioStep.Expect step, Conversation conversation, Conversation.Heard heard) throws Setback {
        Inspection inspection = new Inspection(heard.message());
        inspection.checkBasics(conversation, step);
        if (step.again()) {
            inspection.checkRepeats(conversation.latest(step.type()), step.line());
        }
        for (ScenarioStep.Term term : step.terms()) {
            inspection.check(term.line(), term.slot(), term.relation(), values.resolve(term, conversation));
        }
        inspection.conclude();
        long timeout = conversation.timeoutNanos();
        long earliest = nanos(step.after(), paced ? Math.min(timeout, USUAL_TIMEOUT) : timeout, step.line());
        long took = heard.time() - conversation.lastStepTime;
        if (earliest > 0 && took < earliest) {
            Mismatch early = new Mismatch("time", "at least " + Pace.words(earliest), Pace.words(took));
            throw new Setback(
                    Setback.Kind.MISTIMED,
                    step.line(),
                    "the " + step.type() + " came too soon",
                    Symptom.wrong(heard.message(), List.of(early)));
        }
    }

    private void keepSilence(ScenarioStep.Silence step) throws Setback, RunAbortedException {
        Conversation conversation = connection(step.connection());
        long length = watched(step.time(), step.connection(), step.line());
        Predicate<Conversation.Heard> forbidden =
                step.type() == null ? Play::isNews : heard -> heard.message().type == step.type();
        Supplier<Optional<Conversation.Heard>> offence =
                () -> conversation.unread.stream().filter(forbidden).findFirst();
        Supplier<Optional<TransportPacket>> response =
                () -> conversation.data.news().filter(packet -> step.type() == null);
        keptSilence = true;
        endedInSilence |= length > 0;
        if (!board.await(
                now() + length,
                () -> offence.get().isPresent() || response.get().isPresent())) {
            return;
        }
        Optional<Conversation.Heard> heard = offence.get();
        if (step.type() == null && heard.isPresent() && hangsUp(conversation, heard.get())) {
            throw hungUp(step.line());
        }
        Packet came = heard.isPresent() ? heard.get().message() : response.get().orElseThrow();
        boolean repeat = heard.isPresent() && heard.get().repeat();
        throw new Setback(
                repeat ? Setback.Kind.MISTIMED : Setback.Kind.WRONG,
                step.line(),
                "the peer sent " + (repeat ? "the " + step.type() + " again" : CmPacket.one(came.title())) + ", where "
                        + (step.type() == null ? "nothing" : "no " + step.type()) + " was due",
                Symptom.unwanted(came));
    }

    /** A peer may repeat itself or ask for more time whenever it likes. */
    private static boolean isNews(Conversation.Heard heard) {
        return !heard.repeat() && heard.message().type != MessageType.MRA;
    }

    private long nanos(ScenarioStep.Span span, String connection, int line) throws Setback {
        return nanos(span, span.timeouts() == 0 ? 0 : connection(connection).timeoutNanos(), line);
    }

    /** Once the peer has repeated a message, it is watched by its own timer if that is slower than T or caps it. */
    private long watched(ScenarioStep.Span span, String connection, int line) throws Setback {
        long interval = paced && span.timeouts() > 0 ? connection(connection).repeatInterval() : 0;
        if (interval == 0) {
            return nanos(span, connection, line);
        }
        return nanos(span, Math.max(interval, Math.min(connection(connection).timeoutNanos(), USUAL_TIMEOUT)), line);
    }

    private long nanos(ScenarioStep.Span span, long timeout, int line) throws Setback {
        boolean disconnecting = connections.values().stream().anyMatch(each -> each.question.awaitsDrep());
        long answer = disconnecting ? pace.slowestAnswer() : pace.answer();
        double nanos = span.nanos() + span.timeouts() * timeout + span.answers() * answer;
        if (nanos > ScenarioStep.Span.LONGEST.toNanos()) {
            String cause = span.answers() == 0 ? "with the REQ's timeout" : "at the peer's pace";
            throw Setback.skip(line, cause + " this step would take over 10 minutes");
        }
        return (long) nanos;
    }

    private Conversation connection(String name) {
        return Objects.requireNonNull(connections.get(name));
    }

    private long now() {
        return board.wire.now();
    }
}
