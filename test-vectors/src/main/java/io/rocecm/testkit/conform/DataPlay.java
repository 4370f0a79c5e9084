package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Plays one data step on one connection. */
final class DataPlay {
    static final int MOST_TIMES = 1024;

    /** A was measured with CM messages, so a peer is given one more for each such amount of data. */
    private static final int BYTES_PER_ANSWER = 256;

    private static final int MOST_ANSWERS = 256;

    private final PacketSwitchboard board;
    private final Conversation conversation;
    private final DataChannel channel;
    private final int line;
    /** The last packet that this step passed over. */
    private @Nullable TransportPacket passedOver;

    DataPlay(PacketSwitchboard board, Conversation conversation, long salt, int line) {
        this.board = board;
        this.conversation = conversation;
        this.line = line;
        channel = conversation.data.use(salt);
    }

    void send(ScenarioStep.SendData step) throws Setback, RunAbortedException {
        requireFrames(List.of(step.shape()));
        int times = count(step.times());
        for (int i = 0; i < times; i++) {
            board.pause(0);
            if (conversation.hasHeard(MessageType.DREQ)) {
                throw Setback.skip(line, "the peer disconnected first; its application must hold the connection");
            }
            board.send(conversation, Draft.of(line, step.shape(), channel));
            if (step.until() != null && !isAcknowledged(step.until())) {
                return;
            }
        }
    }

    /** Takes the ACK of the last request. False, and it takes nothing, if the other answer comes. */
    private boolean isAcknowledged(DataType other) throws Setback, RunAbortedException {
        Expectation ack = new Expectation(line, Shape.plain(DataType.ACK), channel);
        Optional<DataChannel.Heard> heard = next(List.of(ack), now() + patience());
        if (heard.isPresent() && heard.get().packet().is(other)) {
            channel.responses.addFirst(heard.get());
            return false;
        }
        finish(List.of(ack), heard.orElseThrow(() -> missing(ack, "an ACK", patience(), false)), "an ACK", false);
        return true;
    }

    /** False if the step let nothing come, and nothing came. */
    boolean expect(ScenarioStep.ExpectData step, long after, OptionalLong within, long timeout)
            throws Setback, RunAbortedException {
        requireFrames(step.choices());
        int times = count(step.times());
        for (int i = 1; i <= times; i++) {
            List<Expectation> choices = new ArrayList<>();
            for (Shape shape : step.choices()) {
                choices.add(new Expectation(line, shape, channel));
            }
            String due = choices.stream().map(DataPlay::describe).distinct().collect(Collectors.joining(" or "))
                    + (times > 1 ? " (" + i + " of " + times + ")" : "");
            long wait = step.optional() ? board.pace.silence() + work(0) : patience();
            long limit = within.orElse(after + wait + (choices.get(0).isAgain() ? timeout : 0));
            long since = conversation.lastStepTime;
            Optional<DataChannel.Heard> heard = next(choices, now() + limit);
            if (heard.isEmpty() && step.optional()) {
                return false;
            }
            finish(
                    choices,
                    heard.orElseThrow(() -> missing(choices.get(0), due, limit, step.assumed())),
                    due,
                    step.assumed());
            long took = heard.get().time() - since;
            if (after > 0 && took < after) {
                Mismatch early = new Mismatch("time", "at least " + Pace.words(after), Pace.words(took));
                throw new Setback(
                        Setback.Kind.MISTIMED,
                        line,
                        due + " came too soon",
                        new Symptom(choices.get(0).type, false, heard.get().packet(), List.of(early)));
            }
        }
        return true;
    }

    /** Gathers the rest of the message that this packet begins, and takes it if it suits one of the choices. */
    private void finish(List<Expectation> choices, DataChannel.Heard first, String due, boolean assumed)
            throws Setback, RunAbortedException {
        List<Expectation> fitting = choices.stream()
                .filter(choice -> first.packet().is(choice.type))
                .toList();
        if (fitting.isEmpty()) {
            throw new Setback(
                    assumed ? Setback.Kind.NOT_APPLICABLE : Setback.Kind.WRONG,
                    line,
                    "the peer sent " + CmPacket.one(first.packet().title()) + Play.where(assumed, due),
                    new Symptom(choices.get(0).type, choices.get(0).isAgain(), first.packet(), List.of()));
        }
        Expectation main = fitting.get(0);
        List<TransportPacket> packets = new ArrayList<>(List.of(first.packet()));
        conversation.lastStepTime = first.time();
        while (main.begins(first.packet()) && main.goesOnAfter(packets)) {
            long psn = channel.psnOf(first.packet()) + packets.size();
            Shape rest = new Shape(main.type, main.isAgain(), List.of(), null).with(line, DataField.PSN, psn, psn);
            String piece = "packet " + (packets.size() + 1) + " of the " + main.type;
            DataChannel.Heard heard = next(List.of(new Expectation(line, rest, channel)), now() + patience())
                    .orElseThrow(() -> missing(main, piece, patience(), false));
            packets.add(heard.packet());
            conversation.lastStepTime = heard.time();
        }
        for (Expectation choice : fitting) {
            if (choice.judge(packets).isEmpty()) {
                choice.take(packets);
                return;
            }
        }
        throw new Setback(
                Setback.Kind.WRONG,
                line,
                "the " + main.type + " is not as wanted",
                new Symptom(main.type, false, first.packet(), main.judge(packets)));
    }

    /** The next packet that is not to be passed over. */
    private Optional<DataChannel.Heard> next(List<Expectation> choices, long deadline)
            throws Setback, RunAbortedException {
        Expectation main = choices.get(0);
        Deque<DataChannel.Heard> queue = main.type.isResponse() ? channel.responses : channel.requests;
        // New requests wait for their own steps while a repeat is awaited.
        boolean repeatsOnly = choices.stream().allMatch(Expectation::isAgain);
        Supplier<Optional<DataChannel.Heard>> head = () ->
                queue.stream().filter(heard -> heard.repeat() || !repeatsOnly).findFirst();
        while (board.await(deadline, () -> head.get().isPresent())) {
            DataChannel.Heard heard = head.get().orElseThrow();
            queue.remove(heard);
            if (!isHarmless(heard, choices)) {
                return Optional.of(heard);
            }
            passedOver = heard.packet();
            if (now() - deadline > board.pace.patience()) {
                break;
            }
        }
        return Optional.empty();
    }

    /** A peer may repeat its requests and its sequence NAK, and acknowledge more often than it was asked to. */
    private boolean isHarmless(DataChannel.Heard heard, List<Expectation> choices) throws Setback {
        TransportPacket packet = heard.packet();
        boolean earlier = packet.is(DataType.ACK);
        for (Expectation choice : choices) {
            if (choice.begins(packet)) {
                return false;
            }
            earlier &= channel.psnOf(packet) < choice.lowestPsn();
        }
        return heard.repeat() || earlier || channel.isOldNews(packet) || channel.repeatsNak(packet);
    }

    void keepSilence(DataType type, long length) throws Setback, RunAbortedException {
        Deque<DataChannel.Heard> queue = type.isResponse() ? channel.responses : channel.requests;
        Supplier<Optional<DataChannel.Heard>> offence = () -> queue.stream()
                .filter(heard -> heard.packet().is(type) && !channel.isOldNews(heard.packet()))
                .findFirst();
        if (board.await(
                now() + length + (length > 0 ? work(0) : 0), () -> offence.get().isPresent())) {
            DataChannel.Heard heard = offence.get().orElseThrow();
            throw new Setback(
                    heard.repeat() ? Setback.Kind.MISTIMED : Setback.Kind.WRONG,
                    line,
                    "the peer sent "
                            + (heard.repeat()
                                    ? "the " + type + " again"
                                    : CmPacket.one(heard.packet().title())) + ", where no " + type + " was due",
                    Symptom.unwanted(heard.packet()));
        }
    }

    private Setback missing(Expectation choice, String due, long limit, boolean assumed) {
        String came = passedOver == null
                ? "nothing"
                : "only " + CmPacket.one(passedOver.title()) + " with psn " + channel.psnOf(passedOver);
        return new Setback(
                assumed ? Setback.Kind.NOT_APPLICABLE : Setback.Kind.SILENT,
                line,
                came + " came in " + Pace.words(limit) + Play.where(assumed, due)
                        + (conversation.hasHeard(MessageType.DREQ) ? "; the peer disconnected" : "") + board.clues(),
                new Symptom(choice.type, choice.isAgain(), null, List.of()));
    }

    private static String describe(Expectation choice) {
        return choice.isAgain() ? "the " + choice.type + " again" : CmPacket.one(choice.type);
    }

    private void requireFrames(List<Shape> shapes) throws Setback {
        if (!board.wire.carriesEthernet() && shapes.stream().anyMatch(Shape::namesNetworkField)) {
            throw Setback.skip(line, "it needs whole frames (--via raw:IFACE or sim:PATH)");
        }
    }

    private int count(Amount times) throws Setback {
        long count = times.in(channel);
        if (count >= 1 && count <= MOST_TIMES) {
            return (int) count;
        }
        throw Setback.skip(
                line,
                times.factors().containsKey(Amount.Variable.WRAP)
                        ? "it needs a peer whose first PSN is within 1,000 of the wrap (--peer-psn)"
                        : "a step is played 1 to " + MOST_TIMES + " times, and this one would be " + count);
    }

    private long patience() {
        return board.pace.patience() + work(channel.link().mtu());
    }

    /** The time for what we have sent, and for so many bytes of answer. */
    private long work(long answerBytes) {
        return Math.min((channel.backlog + answerBytes) / BYTES_PER_ANSWER, MOST_ANSWERS) * board.pace.answer();
    }

    private long now() {
        return board.wire.now();
    }
}
