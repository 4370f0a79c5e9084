package io.rocecm.capture.replay;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.capture.packet.Defect;
import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Our end of one captured connection: it passes the peer's messages to the endpoint, and acts as the captured application did. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes arrive through the callbacks.
final class StandIn {
    final Script script;

    private final Role role;
    private final Role peer;
    private final Ends ends;
    private final boolean linked;
    private final Simulation simulation;
    private final int capturedId;
    private final int peerId;
    private final List<Message> captured = new ArrayList<>();
    private final List<Sent> sent = new ArrayList<>();
    private final List<ReplayedConnection.Step> exchange = new ArrayList<>();
    private final List<Remark> remarks = new ArrayList<>();
    private final Set<MessageType> faultsNoted = EnumSet.noneOf(MessageType.class);

    /** A client's RTU waits for this, as the captured one waited for its application. */
    private final CompletableFuture<Boolean> queuePairReleased = new CompletableFuture<>();

    private @Nullable ConnectionRequest request;
    private @Nullable CompletableFuture<Connection> attempt;
    private @Nullable Connection connection;
    private @Nullable Ending ending;
    private boolean undecided;
    private boolean stopped;
    private int ourId;
    private int retryId;
    private int ourQpn;

    StandIn(Role role, Script script, boolean linked, Simulation simulation) {
        this.role = role;
        this.script = script;
        this.linked = linked;
        this.simulation = simulation;
        peer = Script.peerOf(role);
        ends = Ends.of(script);
        capturedId = script.commId(role);
        peerId = script.commId(peer);
    }

    void on(Message message) {
        if (stopped) {
            return;
        }
        if (message.sender() == peer) {
            receive(message);
            return;
        }
        Optional<Remark> obstacle = obstacle(message);
        if (obstacle.isPresent()) {
            remarks.add(obstacle.get());
            stopped = true;
        } else {
            captured.add(message);
            imitate(message);
        }
    }

    /** Why nothing from this message on can be compared. */
    private Optional<Remark> obstacle(Message own) {
        String lacking = null;
        if (role == Role.CLIENT
                && own.is(MessageType.RTU, MessageType.DREQ, MessageType.DREP)
                && !script.has(MessageType.REP)) {
            lacking = script.has(peer) ? "the server's REP" : "the server's direction";
        } else if (own.rejects(RejectReason.STALE_CONNECTION) && !linked) {
            lacking = "the older connection that made this one stale";
        } else if (role == Role.SERVER && ending != null && !undecided && answersLateCopy(own)) {
            return Optional.of(Remark.of(Remark.Kind.DELIBERATE, own, Deliberate.REMEMBERED_ID));
        }
        return Optional.ofNullable(lacking)
                .map(what -> Remark.of(
                        Remark.Kind.NOTE,
                        own,
                        "The capture lacks " + what + ", so nothing is compared from " + own + " on."));
    }

    private boolean answersLateCopy(Message own) {
        boolean anew = own.body() instanceof Rep rep
                ? rep.localCommId() != capturedId || !hasSent(MessageType.REP)
                : own.is(MessageType.REJ) && !hasSent(MessageType.REJ);
        return anew
                && !captured.isEmpty()
                && script.from(peer, MessageType.REQ)
                        .anyMatch(copy ->
                                copy.frame() > captured.get(captured.size() - 1).frame() && copy.frame() < own.frame());
    }

    private boolean hasSent(MessageType type) {
        return sent.stream().anyMatch(message -> message.type() == type);
    }

    private void receive(Message message) {
        if (message.fault() != null && !isOwedReject(message) && !takeDespiteFault(message)) {
            return;
        }
        if (message.is(MessageType.REQ, MessageType.SIDR_REQ)) {
            // Listening once binds the address, which a refusal needs too.
            long serviceId = message.body() instanceof Req req ? req.serviceId() : ServiceId.tcp(1);
            simulation.listen(serviceId, true);
            simulation.listen(
                    serviceId,
                    decisionAfter(message)
                            .filter(own -> own.rejects(RejectReason.INVALID_SERVICE_ID))
                            .isEmpty());
        } else if (message.is(MessageType.RTU)) {
            // If the capture missed the first REP, a repeat still tells what the application chose.
            script.next(message, role, MessageType.REP).ifPresent(this::imitate);
            accept(ConnectionOptions.defaults());
        } else if (message.is(MessageType.DREP) && !script.has(role, MessageType.DREQ)) {
            disconnect();
        }
        simulation.settle();
        MadHeader header = MadHeader.builder()
                .classVersion(isOwedReject(message) ? message.header().classVersion() : MadHeader.CM_CLASS_VERSION)
                .transactionId(message.header().transactionId())
                .attributeModifier(message.header().attributeModifier())
                .build();
        int place = exchange.size();
        Frame frame = simulation.deliver(Mad.of(header, addressedToUs(ends.restore(message, script.encapsulation))));
        exchange.add(place, step(FrameTap.Direction.RECEIVED, frame));
        simulation.settle();
        if (message.is(MessageType.REQ, MessageType.REP)) {
            decideIfDue(message);
        }
    }

    private boolean isOwedReject(Message message) {
        return message.is(MessageType.REQ)
                && Defect.CLASS_VERSION.text().equals(message.fault())
                && script.answerTo(message, MessageType.REP).isEmpty();
    }

    /** Where the captured end took a faulty frame, we do too: else all that follows would differ for that one reason. */
    private boolean takeDespiteFault(Message faulty) {
        boolean isQuestion = faulty.is(MessageType.REQ, MessageType.REP, MessageType.DREQ, MessageType.SIDR_REQ);
        Optional<Message> next = script.answerTo(faulty);
        boolean repeats = next.isPresent()
                && captured.stream().anyMatch(own -> own.type() == next.get().type())
                && next.get().is(MessageType.REQ, MessageType.REP, MessageType.DREQ);
        boolean taken = isQuestion ? next.isPresent() && !repeats : !repeats;
        if (faultsNoted.add(faulty.type())) {
            String start = "We would drop " + faulty + ": " + faulty.fault() + ". The captured " + role.word();
            remarks.add(
                    taken && isQuestion
                            ? Remark.of(
                                    Remark.Kind.DIFFERENCE,
                                    faulty,
                                    start + " answered it, so the replay goes on as if it were sound.")
                            : Remark.of(
                                    Remark.Kind.NOTE,
                                    faulty,
                                    start + (taken ? " may have taken it." : " did not act on it either.")));
        }
        return taken;
    }

    /** Puts our comm id and QPN where the captured end's stand. A wrong value stays wrong. */
    private CmMessage addressedToUs(CmMessage message) {
        if (!(message instanceof ConnectionMessage ids) || ourId == 0 || ids.remoteCommId() != capturedId) {
            return message;
        }
        AbstractBuilder<? extends CmMessage, ?> mapped = message.toBuilder();
        mapped.set(message.layout().field(Rtu.REMOTE_COMM_ID.name()).orElseThrow(), ourId);
        if (message instanceof Dreq dreq) {
            boolean right = script.from(role, MessageType.REQ, MessageType.REP)
                    .limit(1)
                    .allMatch(own -> own.body().get(own.is(MessageType.REQ) ? Req.LOCAL_QPN : Rep.LOCAL_QPN)
                            == dreq.remoteQpn());
            mapped.set(Dreq.REMOTE_QPN, right ? ourQpn : ourQpn ^ 1);
        }
        return mapped.build();
    }

    private Optional<Message> decisionAfter(Message question) {
        return script.from(role, MessageType.REP, MessageType.RTU, MessageType.REJ)
                .filter(own -> own.frame() > question.frame()
                        && !(role == Role.CLIENT && own.rejects(RejectReason.STALE_CONNECTION)))
                .findFirst();
    }

    /** The application decides at the captured time, unless the capture shows no time, or only one lengthened by losses. */
    private void decideIfDue(Message question) {
        boolean askedForTime = script.has(role, MessageType.MRA);
        Optional<Message> decision = decisionAfter(question);
        if (decision.isEmpty()) {
            if (!askedForTime && !script.has(peer, MessageType.REJ)) {
                accept(ConnectionOptions.defaults());
                releaseQueuePair();
            }
        } else if (!askedForTime
                && (undecided || role == Role.CLIENT)
                && script.from(peer, question.type())
                        .anyMatch(copy -> copy.frame() > question.frame()
                                && decision.get().isSoonAfter(copy))) {
            imitate(decision.get());
        }
    }

    private void imitate(Message own) {
        CmMessage body = ends.restore(own, script.encapsulation);
        if (body instanceof Req req && attempt == null) {
            follow(simulation.connect(req));
        } else if (body instanceof Rep rep) {
            accept(Choices.toAccept(rep));
        } else if (body instanceof Rtu) {
            releaseQueuePair();
        } else if (body instanceof Rej rej) {
            refuse(rej);
        } else if (body instanceof Dreq) {
            disconnect();
        }
    }

    private void accept(ConnectionOptions options) {
        if (undecided && request != null) {
            undecided = false;
            follow(request.accept(options));
        }
    }

    private void refuse(Rej rej) {
        if (rej.reason().equals(RejectReason.NO_QP) && undecided) {
            accept(ConnectionOptions.defaults());
        } else if (undecided && request != null) {
            undecided = false;
            request.reject(PrivateData.of(rej.privateData()));
        } else if (attempt != null && !rej.reason().equals(RejectReason.STALE_CONNECTION)) {
            attempt.cancel(false);
            simulation.settle();
            releaseQueuePair();
        }
    }

    /** Only an established end can disconnect, so the captured one had an RTU or data that the capture may lack. */
    private void disconnect() {
        onFirstData();
        simulation.settle();
        if (connection != null) {
            connection.close();
        }
    }

    private void follow(CompletableFuture<Connection> started) {
        attempt = started;
        started.whenComplete((made, failure) -> {
            if (made != null) {
                connection = made;
                made.ended().thenAccept(this::onEnded);
            } else {
                onEnded(
                        failure instanceof ConnectionException typed
                                ? typed.ending()
                                : Ending.of(EndReason.CANCELLED, "our application gave up"));
            }
        });
    }

    void onRequest(ConnectionRequest arrived) {
        request = arrived;
        undecided = true;
        ending = null;
        arrived.ended().thenAccept(this::onEnded);
    }

    void onFirstData() {
        if (request != null) {
            request.firstDataSeen();
        }
    }

    void onEnded(Ending why) {
        ending = why;
        undecided = false;
    }

    CompletionStage<?> onReserved(int qpn) {
        ourQpn = qpn;
        return role == Role.CLIENT ? queuePairReleased : CompletableFuture.completedStage(true);
    }

    void releaseQueuePair() {
        queuePairReleased.complete(true);
    }

    boolean recognises(CmMessage ours) {
        if (ours instanceof Req req) {
            return req.localCommId() == ourId || req.localCommId() == retryId;
        }
        return ours instanceof ConnectionMessage ids
                && (role == Role.SERVER ? ids.remoteCommId() == peerId : ids.localCommId() == ourId);
    }

    void onSent(Frame frame, CmMessage message, @Nullable Message cause, boolean prompted) {
        if (stopped) {
            return;
        }
        exchange.add(step(FrameTap.Direction.SENT, frame));
        if (message instanceof Req req && ourId != 0 && req.localCommId() != ourId) {
            retryId = req.localCommId();
            remarks.add(Remark.of(
                    Remark.Kind.DELIBERATE, Objects.requireNonNullElse(cause, script.last()), Deliberate.STALE_RETRY));
            stopped = true;
            return;
        }
        if (message instanceof Req req) {
            ourId = req.localCommId();
        } else if (role == Role.SERVER && (message instanceof Rep || message instanceof Mra)) {
            ourId = ((ConnectionMessage) message).localCommId();
        }
        sent.add(new Sent(message, cause, prompted));
    }

    private ReplayedConnection.Step step(FrameTap.Direction direction, Frame frame) {
        return new ReplayedConnection.Step(Instant.EPOCH.plusNanos(simulation.now()), direction, frame);
    }

    ReplayedConnection result(long captureEndNanos) {
        if (role == Role.CLIENT
                && !stopped
                && script.last().sender() == peer
                && script.last().rejects(RejectReason.STALE_CONNECTION)) {
            // The capture ends within our pause before the next try.
            remarks.add(Remark.of(Remark.Kind.DELIBERATE, script.last(), Deliberate.STALE_RETRY));
        }
        List<Remark> all = new ArrayList<>(remarks);
        all.addAll(
                new Judge(role, script, captured, sent, Optional.ofNullable(ending), captureEndNanos).remarks(stopped));
        all.sort(Comparator.comparingLong(remark -> remark.frames().get(0)));
        return script.result(outcome(), exchange, all);
    }

    private String outcome() {
        if (ending != null) {
            return (connection == null ? "" : "established, then ") + ending.text();
        }
        CmMessage last = sent.isEmpty() ? null : sent.get(sent.size() - 1).body();
        if (connection == null && last instanceof Rej rej) {
            return "refused with reject " + rej.reason();
        }
        return connection != null ? "established" : last instanceof SidrRep ? "not resolved" : "not established";
    }
}
