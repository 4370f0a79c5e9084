package io.rocecm.capture.replay;

import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.codec.Difference;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrStatus;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares what the captured end sent with what ours did, and leaves out what is only a matter of timing. */
final class Judge {
    /** An answer may be missing from the last second of a capture for no other reason. */
    private static final long LAST_SECOND = 1_000_000_000;

    private final Role role;
    private final Role peer;
    private final Script script;
    private final List<Message> captured;
    private final List<Sent> ours;
    private final Optional<Ending> ending;
    private final long captureEndNanos;
    private final String them;
    private final List<Remark> remarks = new ArrayList<>();

    /** Once one message of ours is missing, those that would follow from it are no news. */
    private boolean fellSilent;

    Judge(
            Role role,
            Script script,
            List<Message> captured,
            List<Sent> ours,
            Optional<Ending> ending,
            long captureEndNanos) {
        this.role = role;
        this.script = script;
        this.captured = captured;
        this.ours = ours;
        this.ending = ending;
        this.captureEndNanos = captureEndNanos;
        peer = Script.peerOf(role);
        them = "the captured " + role.word();
    }

    /** If the replay {@code stopped} early, what we sent last may have its counterpart in the part left out. */
    List<Remark> remarks(boolean stopped) {
        describeCapture();
        if (!script.has(role) && script.has(peer, MessageType.RTU, MessageType.DREQ, MessageType.DREP)) {
            note(
                    script.opening(),
                    "The capture lacks the " + role.word()
                            + "'s direction, so our answers have nothing to be compared with.");
            return remarks;
        }
        checkSoundness();
        if (decidedOtherwise()) {
            compareFields(MessageType.REQ);
            return remarks;
        }
        for (MessageType type : MessageType.values()) {
            if (ourFirst(type).isPresent()) {
                compareFields(type);
                checkRepeats(type);
                if (!stopped) {
                    checkAnswered(type);
                    checkUnprompted(type);
                }
            } else {
                capturedFirst(type).ifPresent(this::onlyCaptured);
            }
        }
        return remarks;
    }

    private void describeCapture() {
        if (script.encapsulation != Encapsulation.ROCE_V2) {
            Ends ends = Ends.of(script);
            String carrier = script.encapsulation == Encapsulation.UNKNOWN
                    ? "The frames have no IP header"
                    : "This is " + script.encapsulation.text();
            note(
                    script.opening(),
                    carrier + "; its messages are replayed as RoCEv2 from " + ServiceAddress.formatHost(ends.client())
                            + " to " + ServiceAddress.formatHost(ends.server()) + ".");
        }
        script.messages.stream()
                .filter(message -> message.length() < CmMessage.SIZE)
                .findFirst()
                .ifPresent(
                        cut -> note(cut, "The capture cuts " + cut + " short; missing private data counts as zeros."));
        if (script.cutShort) {
            note(script.last(), "Messages after " + script.last() + " are left out, to keep memory bounded.");
        }
    }

    private void checkSoundness() {
        captured.stream()
                .filter(own -> own.fault() != null)
                .collect(Collectors.groupingBy(
                        own -> Objects.requireNonNull(own.fault()), LinkedHashMap::new, Collectors.toList()))
                .forEach((fault, faulty) -> add(
                        Remark.Kind.DIFFERENCE,
                        faulty,
                        "Unlike ours, " + faulty.get(0) + " would be dropped: " + fault + "."));
    }

    /** After one end has said yes and the other no, the rest follows from that. */
    private boolean decidedOtherwise() {
        Set<MessageType> decisions = EnumSet.of(MessageType.REP, MessageType.RTU, MessageType.REJ);
        Optional<Message> theirs =
                captured.stream().filter(own -> decisions.contains(own.type())).findFirst();
        Optional<Sent> mine =
                ours.stream().filter(sent -> decisions.contains(sent.type())).findFirst();
        if (theirs.isEmpty()
                || mine.isEmpty()
                || theirs.get().type() == mine.get().type()) {
            return false;
        }
        add(
                Remark.Kind.DIFFERENCE,
                List.of(theirs.get()),
                "We send " + name(mine.get().body()) + " where " + them + " sent "
                        + name(theirs.get().body()) + because() + ".");
        return true;
    }

    private void compareFields(MessageType type) {
        Optional<Sent> mine = ourFirst(type);
        if (mine.isEmpty()) {
            return;
        }
        Set<Field> reported = new HashSet<>();
        for (Message own : captured.stream().filter(message -> message.is(type)).toList()) {
            // One connection may see several REJs, each for its own reason.
            CmMessage counterpart = ours.stream()
                    .map(Sent::body)
                    .filter(body -> body instanceof Rej rej && own.rejects(rej.reason()))
                    .findFirst()
                    .orElse(mine.get().body());
            Optional<String> excuse = excuse(own, counterpart);
            if (excuse.isPresent()) {
                add(Remark.Kind.DELIBERATE, List.of(own), excuse.get());
                return;
            }
            for (Difference difference : FieldComparison.of(script, own, counterpart)) {
                if (reported.add(difference.field())) {
                    String text = difference.field() + " is " + difference.left() + " in the capture; ours is "
                            + difference.right() + ".";
                    remarks.add(
                            new Remark(Remark.Kind.DIFFERENCE, List.of(own.frame()), text, Optional.of(difference)));
                }
            }
        }
    }

    private static Optional<String> excuse(Message own, CmMessage mine) {
        if (own.body() instanceof SidrRep reply && !reply.status().equals(SidrStatus.SERVICE_ID_UNSUPPORTED)) {
            return Optional.of(Deliberate.NO_SIDR_SERVER);
        }
        return own.rejects(RejectReason.CONSUMER_REJECT) ? Deliberate.refusal(mine) : Optional.empty();
    }

    /** Resending is a matter of timers, except after the answer has come. */
    private void checkRepeats(MessageType type) {
        MessageType[] answers = switch (type) {
            case REQ -> new MessageType[] {MessageType.REP, MessageType.REJ};
            case REP -> new MessageType[] {MessageType.RTU, MessageType.REJ};
            case DREQ -> new MessageType[] {MessageType.DREP};
            default -> null;
        };
        Optional<Message> first = capturedFirst(type);
        if (answers == null || first.isEmpty()) {
            return;
        }
        Optional<Message> answer = script.next(first.get(), peer, answers);
        // Our own repeats show that we did not take the answer either.
        boolean weRepeat = ours.stream().filter(sent -> sent.type() == type).count()
                >= script.from(role, type).count();
        if (answer.isPresent() && answer.get().fault() == null && !weRepeat && !script.has(role, MessageType.REJ)) {
            List<Message> late = captured.stream()
                    .filter(own -> own.is(type) && own.frame() > answer.get().frame() && !own.isSoonAfter(answer.get()))
                    .toList();
            if (!late.isEmpty()) {
                add(
                        Remark.Kind.DIFFERENCE,
                        late,
                        "We do not repeat the " + type + " after " + answer.get() + ", and " + them
                                + " does: that frame was lost on its way, or ignored.");
            }
        }
    }

    /** Each message that we answer at once should have been answered before its sender had to repeat it. */
    private void checkAnswered(MessageType type) {
        List<Message> unanswered = new ArrayList<>();
        for (Sent sent : ours) {
            Message question = sent.cause();
            if (sent.type() == type && sent.prompted() && question != null && !wasAnswered(question, type)) {
                unanswered.add(question);
            }
        }
        Optional<Message> slowDrep = capturedFirst(type)
                .filter(own -> own.is(MessageType.DREP)
                        && own.timed()
                        && script.has(peer, MessageType.DREQ)
                        && script.from(peer, MessageType.DREQ).noneMatch(own::isSoonAfter));
        if (slowDrep.isPresent()) {
            add(Remark.Kind.DELIBERATE, List.of(slowDrep.get()), Deliberate.PROMPT_DREP);
        } else if (!unanswered.isEmpty()) {
            reportUnanswered(unanswered, ourFirst(type).orElseThrow().body());
        }
    }

    private boolean wasAnswered(Message question, MessageType type) {
        // Any answer makes an MRA needless.
        Optional<Message> answer =
                type == MessageType.MRA ? script.answerTo(question) : script.answerTo(question, type);
        return answer.filter(own ->
                                type != MessageType.MRA || own.is(type) || own.isSoonAfter(question) || !own.timed())
                        .isPresent()
                || script.repeatOf(question)
                        .filter(copy -> copy.isSoonAfter(question))
                        .isPresent();
    }

    private void reportUnanswered(List<Message> unanswered, CmMessage answer) {
        Message question = unanswered.get(0);
        MessageType type = answer.type();
        boolean repeated = script.repeatOf(question).isPresent();
        boolean lastWord = question.equals(script.last());
        Optional<String> deliberate =
                type == MessageType.APR ? Optional.of(Deliberate.ANSWERED_LAP) : Deliberate.refusal(answer);
        String weAnswer = "We answer " + question + " with " + name(answer);
        if (deliberate.isPresent()) {
            add(Remark.Kind.DELIBERATE, unanswered, deliberate.get());
        } else if (!script.has(role, type) && isConfirmed(type)) {
            note(
                    question,
                    "The capture lacks the " + type + " for " + question
                            + ", but the connection goes on as if it was sent.");
        } else if (lastWord && (script.messages.size() == 1 || captureEndNanos - question.nanos() < LAST_SECOND)) {
            note(question, weAnswer + "; the capture shows nothing more of this connection.");
        } else if (type == MessageType.DREP && (!repeated || script.has(role, MessageType.DREQ))) {
            add(Remark.Kind.DELIBERATE, unanswered, Deliberate.PROMPT_DREP);
        } else {
            String theirs = script.next(question, role, type)
                    .map(late -> " sent one only in frame " + late.frame() + ", after a repeat")
                    .orElse(" sent none");
            add(
                    Remark.Kind.DIFFERENCE,
                    unanswered,
                    weAnswer + (answer instanceof Rej ? because() : "") + "; " + them + theirs
                            + ". A frame was lost, or ignored.");
        }
    }

    /** Whether what follows in the capture shows that the captured end sent this. */
    private boolean isConfirmed(MessageType type) {
        boolean wasEstablished =
                script.has(MessageType.RTU, MessageType.DREQ, MessageType.DREP) || script.earlyDataNanos.isPresent();
        return switch (type) {
            case REP -> wasEstablished;
            case RTU -> wasEstablished && script.from(peer, MessageType.REP).count() == 1;
            case DREQ -> script.has(peer, MessageType.DREP);
            default -> false;
        };
    }

    private void checkUnprompted(MessageType type) {
        List<Sent> unprompted = ours.stream()
                .filter(sent -> sent.type() == type && !sent.prompted())
                .toList();
        if (unprompted.isEmpty()) {
            return;
        }
        Optional<Message> theirs = capturedFirst(type);
        if (type == MessageType.MRA) {
            Message question = script.from(peer, MessageType.REQ, MessageType.REP)
                    .findFirst()
                    .orElse(script.opening());
            if (script.answerTo(question, type).isEmpty()) {
                add(Remark.Kind.DELIBERATE, List.of(question), Deliberate.EARLY_MRA);
            }
        } else if (theirs.isPresent()) {
            long resent =
                    unprompted.stream().filter(sent -> sent.cause() == null).count();
            if (resent > 1
                    && script.from(role, type).count() == 1
                    && !ourFirst(type).orElseThrow().prompted()) {
                note(
                        theirs.get(),
                        "No answer follows " + theirs.get() + " in time, so we send it again; " + them + " does not.");
            }
        } else if (!ourFirst(type).orElseThrow().prompted() && !isConfirmed(type)) {
            Sent extra = unprompted.get(0);
            Message cause = extra.cause();
            if (cause != null
                    && cause.timed()
                    && captureEndNanos - cause.nanos() < LAST_SECOND
                    && type == MessageType.DREQ) {
                note(cause, "We send DREQ after " + cause + "; the capture ends before one is due.");
                return;
            }
            add(
                    Remark.Kind.DIFFERENCE,
                    List.of(Objects.requireNonNullElse(extra.cause(), script.last())),
                    "We send " + name(extra.body()) + because() + "; " + them + " sent none.");
        }
    }

    private void onlyCaptured(Message own) {
        boolean crossed = script.from(peer, MessageType.REJ, MessageType.DREQ)
                .anyMatch(end -> own.isSoonAfter(end) || !own.timed());
        if (own.is(MessageType.LAP)) {
            note(own, "We have no alternate paths, and send no LAP.");
        } else if (own.is(MessageType.DREP) && !script.has(peer, MessageType.DREQ)) {
            note(own, "The capture lacks the DREQ for " + own + ".");
        } else if (!fellSilent && !own.is(MessageType.MRA) && (own.is(MessageType.DREP) || !crossed)) {
            fellSilent = true;
            add(Remark.Kind.DIFFERENCE, List.of(own), "We send no " + own.type() + because() + "; " + them + " does.");
        }
    }

    private Optional<Sent> ourFirst(MessageType type) {
        return ours.stream().filter(sent -> sent.type() == type).findFirst();
    }

    private Optional<Message> capturedFirst(MessageType type) {
        return captured.stream().filter(own -> own.type() == type).findFirst();
    }

    private String because() {
        return ending.map(why -> " (" + why.text() + ")").orElse("");
    }

    private static String name(CmMessage message) {
        return message instanceof Rej rej
                ? "REJ " + rej.reason()
                : message.type().toString();
    }

    private void note(Message about, String text) {
        remarks.add(Remark.of(Remark.Kind.NOTE, about, text));
    }

    private void add(Remark.Kind kind, List<Message> about, String text) {
        remarks.add(new Remark(kind, about.stream().map(Message::frame).toList(), text, Optional.empty()));
    }
}
