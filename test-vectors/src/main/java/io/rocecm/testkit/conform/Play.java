package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.ServiceId;
import java.math.BigInteger;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** One run through the steps of a scenario. */
final class Play {
    /** The most that a peer can gain with an MRA; Linux asks for 68.7 s. */
    static final long MRA_CAP = Duration.ofSeconds(70).toNanos();

    /** A DREQ that comes this soon after our message may have crossed it, and excuses the lack of an answer. */
    private static final long CROSSING = Duration.ofMillis(500).toNanos();

    /**
     * What the first contact has shown.
     *
     * @param refusal the listener's answer to a plain REQ, unless it accepts
     * @param patience nanoseconds to wait for an answer
     * @param restart nanoseconds to wait for a client's next request
     */
    record Contact(InetAddress local, InetAddress peer, Optional<String> refusal, long patience, long restart) {}

    private final Switchboard board;
    private final Contact contact;
    private final Map<String, Conversation> connections = new LinkedHashMap<>();

    Play(Switchboard board, Contact contact) {
        this.board = board;
        this.contact = contact;
    }

    void run(List<Step> steps) throws Setback, RunAbortedException {
        for (Step step : steps) {
            if (step instanceof Step.Send send) {
                send(send);
            } else if (step instanceof Step.Expect expect) {
                expect(expect);
            } else if (step instanceof Step.Silence silence) {
                keepSilence(silence);
            } else if (step instanceof Step.Wait wait) {
                board.await(now() + nanos(wait.time(), wait.connection(), wait.line()), () -> false);
                connections.values().forEach(Conversation::forgetRepeats);
            }
        }
    }

    private void send(Step.Send step) throws Setback {
        if (!connections.containsKey(step.connection())) {
            // A restarted client may have another address than it had at the first contact.
            Optional<Conversation> first = connections.values().stream().findFirst();
            InetAddress local = first.map(known -> known.local).orElse(contact.local());
            InetAddress peer = first.map(known -> known.peer).orElse(contact.peer());
            connections.put(step.connection(), board.open(step.connection(), local, peer));
        }
        Conversation conversation = connection(step.connection());
        Message message = step.again() ? conversation.lastSent(step.type()).copy() : conversation.compose(step.type());
        message.set("bth.psn", board.wire.nextPsn());
        for (Step.Term term : step.terms()) {
            message.set(term.slot(), resolve(term, conversation));
        }
        board.send(conversation, message);
    }

    private void expect(Step.Expect step) throws Setback, RunAbortedException {
        if (!connections.containsKey(step.connection())) {
            connections.put(step.connection(), nextClient(step));
        }
        Conversation conversation = connection(step.connection());
        int times = step.times() instanceof Step.Reference reference
                ? follow(reference).intValue()
                : ((Step.Literal) step.times()).number().intValue();
        for (int i = 1; i <= times; i++) {
            String wanted = !step.again()
                    ? Message.one(step.type())
                    : "the " + step.type() + " again" + (times > 1 ? " (repeat " + i + " of " + times + ")" : "");
            Conversation.Heard heard = next(step, conversation, wanted);
            inspect(step, conversation, heard);
            conversation.onTaken(heard);
        }
    }

    private Conversation nextClient(Step.Expect step) throws Setback, RunAbortedException {
        long limit = step.within() == null ? contact.restart() : nanos(step.within(), step.connection(), step.line());
        Optional<Conversation> request = board.awaitRequest(limit);
        if (request.isPresent()) {
            return board.take(request.get(), step.connection());
        }
        if (connections.isEmpty() && step.within() == null) {
            throw new RunAbortedException("the client has not come back in " + words(limit)
                    + "; it must be restarted in a loop" + board.clues());
        }
        throw missing(step, "a new REQ", limit);
    }

    private Conversation.Heard next(Step.Expect step, Conversation conversation, String wanted)
            throws Setback, RunAbortedException {
        long start = now();
        long limit = step.within() != null
                ? nanos(step.within(), step.connection(), step.line())
                : contact.patience()
                        + nanos(step.after(), step.connection(), step.line())
                        + nanos(new Step.Span(step.again() ? 1.5 : 0, true), step.connection(), step.line());
        boolean extended = step.within() != null;
        while (board.await(start + limit, () -> !conversation.unread.isEmpty())) {
            Conversation.Heard heard = conversation.unread.remove();
            Message message = heard.message();
            if (message.type == step.type()) {
                return heard;
            }
            if (message.type == MessageType.MRA && !extended) {
                limit += Math.min(Conversation.nanos(message, "serviceTimeout"), MRA_CAP);
                extended = true;
            } else if (isNews(heard)) {
                long ignoredFor = heard.time() - conversation.lastStepTime;
                if (hangsUp(conversation, heard) && !step.assumed() && ignoredFor > CROSSING) {
                    throw new Setback(
                            Setback.Kind.MISTIMED,
                            step.line(),
                            "wanted " + wanted + ", and none came in the " + words(ignoredFor)
                                    + " before the peer's DREQ");
                }
                throw unexpected(step.line(), step.assumed(), wanted, conversation, heard);
            }
        }
        throw missing(step, wanted, limit);
    }

    private Setback missing(Step.Expect step, String wanted, long limit) {
        Setback.Kind lack = step.within() == null ? Setback.Kind.SILENT : Setback.Kind.MISTIMED;
        return new Setback(
                step.assumed() ? Setback.Kind.NOT_APPLICABLE : lack,
                step.line(),
                (step.assumed() ? "it needs " : "wanted ") + wanted + ", and none came in " + words(limit)
                        + board.clues());
    }

    /** An application may disconnect when it likes. With a REJ beside it, though, the DREQ is the CM's own doing. */
    private static boolean hangsUp(Conversation conversation, Conversation.Heard heard) {
        return heard.message().type == MessageType.DREQ
                && conversation.isEstablished()
                && conversation.unread.stream().noneMatch(later -> later.message().type == MessageType.REJ);
    }

    private static Setback unexpected(
            int line, boolean assumed, String wanted, Conversation conversation, Conversation.Heard heard) {
        Message message = heard.message();
        if (hangsUp(conversation, heard)) {
            return new Setback(
                    Setback.Kind.NOT_APPLICABLE,
                    line,
                    "the peer disconnected first; its application must hold the connection for a second or two");
        }
        return new Setback(
                assumed ? Setback.Kind.NOT_APPLICABLE : Setback.Kind.WRONG,
                line,
                (assumed ? "it needs " : "wanted ") + wanted + ", and saw " + Message.one(message.title()));
    }

    private void inspect(Step.Expect step, Conversation conversation, Conversation.Heard heard) throws Setback {
        Inspection inspection = new Inspection(heard.message());
        inspection.checkBasics(conversation, step);
        if (step.again()) {
            inspection.checkRepeats(conversation.latest(step.type()), step.line());
        }
        for (Step.Term term : step.terms()) {
            inspection.check(term.line(), term.slot(), term.relation(), resolve(term, conversation));
        }
        inspection.conclude();
        long earliest = nanos(step.after(), step.connection(), step.line());
        long took = heard.time() - conversation.lastStepTime;
        if (earliest > 0 && took < earliest) {
            throw new Setback(
                    Setback.Kind.MISTIMED,
                    step.line(),
                    "the " + step.type() + " came too soon",
                    List.of(new Mismatch("time", "at least " + words(earliest), words(took))));
        }
    }

    private void keepSilence(Step.Silence step) throws Setback, RunAbortedException {
        Conversation conversation = connection(step.connection());
        long length = nanos(step.time(), step.connection(), step.line());
        Predicate<Conversation.Heard> forbidden =
                step.type() == null ? Play::isNews : heard -> heard.message().type == step.type();
        if (!board.await(now() + length, () -> conversation.unread.stream().anyMatch(forbidden))) {
            return;
        }
        Conversation.Heard heard =
                conversation.unread.stream().filter(forbidden).findFirst().orElseThrow();
        if (step.type() == null) {
            throw unexpected(step.line(), false, "nothing for " + words(length), conversation, heard);
        }
        throw new Setback(
                heard.repeat() ? Setback.Kind.MISTIMED : Setback.Kind.WRONG,
                step.line(),
                "wanted no " + step.type() + " for " + words(length) + ", and saw "
                        + (heard.repeat()
                                ? "it again"
                                : Message.one(heard.message().title())));
    }

    /** A peer may repeat itself or ask for more time whenever it likes. */
    private static boolean isNews(Conversation.Heard heard) {
        return !heard.repeat() && heard.message().type != MessageType.MRA;
    }

    private BigInteger resolve(Step.Term term, Conversation conversation) throws Setback {
        Slot slot = term.slot();
        if (term.value() instanceof Step.Literal literal) {
            return literal.number();
        }
        if (term.value() instanceof Step.Reference reference) {
            int shift = slot.holdsBytes() ? slot.width() - reference.slot().width() : 0;
            return follow(reference).shiftLeft(shift);
        }
        Target target = board.target;
        if (term.value() instanceof Step.NearService near) {
            return BigInteger.valueOf(target.service().serviceId() + near.offset())
                    .and(slot.ones());
        }
        return switch ((Step.Setting) term.value()) {
            case SERVICE -> BigInteger.valueOf(target.service().serviceId()).and(slot.ones());
            case UNUSED_SERVICE -> BigInteger.valueOf(target.unusedService()).and(slot.ones());
            case PORT -> BigInteger.valueOf(ServiceId.port(target.service().serviceId()));
            case TESTER_ADDRESS -> slot.address(conversation.local.getAddress());
            case PEER_ADDRESS -> slot.address(conversation.peer.getAddress());
            case PEER_DATA ->
                slot.filled(target.peerData()
                        .orElseThrow(() -> new Setback(
                                Setback.Kind.NOT_APPLICABLE,
                                term.line(),
                                "it needs to be told the private data that the peer sends (--peer-data)"))
                        .toBytes());
        };
    }

    private BigInteger follow(Step.Reference reference) {
        return connection(reference.connection())
                .latest(reference.type())
                .get(reference.slot())
                .add(BigInteger.valueOf(reference.offset()))
                .and(reference.slot().ones());
    }

    private long nanos(Step.Span span, String connection, int line) throws Setback {
        double nanos =
                span.amount() * (span.inTimeouts() ? connection(connection).timeoutNanos() : 1);
        if (nanos > Step.Span.LONGEST.toNanos()) {
            throw new Setback(
                    Setback.Kind.NOT_APPLICABLE, line, "with the REQ's timeout this step would take over 10 minutes");
        }
        return (long) nanos;
    }

    private Conversation connection(String name) {
        return Objects.requireNonNull(connections.get(name));
    }

    private long now() {
        return board.wire.now();
    }

    static String words(long nanos) {
        return nanos < 1e9 ? Math.round(nanos / 1e6) + " ms" : String.format(Locale.ROOT, "%.1f s", nanos / 1e9);
    }
}
