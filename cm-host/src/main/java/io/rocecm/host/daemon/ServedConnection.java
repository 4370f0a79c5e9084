package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.DeviceOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Attempt;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.host.json.AgreementFields;
import io.rocecm.host.json.JsonEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection, from its request or its {@code connect} to its last event. It travels to the device's port
 * as the device options. Confined to the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Callbacks report their own faults.
final class ServedConnection implements DeviceOptions {
    private static final CompletionStage<Void> DONE = CompletableFuture.completedFuture(null);

    private final ClientHub hub;
    private final ServiceAddress peer;
    /** Whether we asked for it, and not the peer. */
    private final boolean active;

    private final long began;
    private Client owner;
    private long number;
    private OptionalInt remoteQpn = OptionalInt.empty();
    private @Nullable ConnectionRequest undecided;
    private @Nullable Terms terms;
    private @Nullable CompletableFuture<Connection> outcome;
    private @Nullable HeldQueuePair queuePair;
    private @Nullable Attempt attempt;
    private @Nullable ClientStep step;
    private boolean prepareSent;
    private @Nullable Connection established;
    private boolean rejected;
    /** Why it was taken from its owner, if it was. */
    private @Nullable String abandoned;

    private boolean over;

    private ServedConnection(ClientHub hub, Client owner, ServiceAddress peer, boolean active) {
        this.hub = hub;
        this.owner = owner;
        this.peer = peer;
        this.active = active;
        began = hub.loop.nanoTime();
    }

    static ServedConnection connect(ClientHub hub, Client owner, ServiceAddress peer, Terms terms) {
        ServedConnection made = new ServedConnection(hub, owner, peer, true);
        CompletableFuture<Connection> outcome = hub.endpoint.connect(peer, made.withDevice(terms));
        made.enlist();
        // The reply comes first, even if the outcome is known already.
        hub.loop.execute(() -> made.follow(outcome));
        made.outcome = outcome;
        made.terms = terms;
        return made;
    }

    static void requested(ClientHub hub, Client owner, ConnectionRequest request) {
        ServedConnection made = new ServedConnection(hub, owner, request.peer(), false);
        made.undecided = request;
        made.remoteQpn = request.peerQpn();
        made.enlist();
        JsonEvent event = JsonEvent.request(made.number, request);
        owner.send(event);
        hub.tell(observer -> observer.requested(made::subject, event));
        made.endWith(request.ended());
    }

    static void adopted(ClientHub hub, Client absent, Connection connection, InheritedQueuePair inherited) {
        InheritedQueuePair.Deed deed = requireNonNull(inherited.deed);
        ServedConnection made = new ServedConnection(hub, absent, connection.peer(), deed.active());
        made.prepareSent = !deed.stepTimeout().isZero();
        made.terms = new Terms(ConnectionOptions.defaults(), made.prepareSent, deed.stepTimeout());
        made.established = connection;
        made.reserved(requireNonNull(inherited.held), inherited.survivor.events());
        made.enlist();
        hub.tell(observer ->
                observer.adopted(made::subject, JsonEvent.adopted(made.agreementOf(connection)), connection));
        made.endWith(connection.ended());
    }

    InheritedQueuePair.Deed deed() {
        return new InheritedQueuePair.Deed(
                requireNonNullElse(owner.name, ""), active, terms().steps() ? terms().stepTimeout() : Duration.ZERO);
    }

    /** Its client has come back. Returns the event that tells it. */
    JsonEvent handTo(Client heir) {
        owner.connections.remove(this);
        owner = heir;
        heir.connections.add(this);
        return JsonEvent.adopted(agreementOf(requireNonNull(established)));
    }

    private void enlist() {
        number = hub.add(this);
        owner.connections.add(this);
    }

    private ConnectionOptions withDevice(Terms chosen) {
        return chosen.options().toBuilder().deviceOptions(this).build();
    }

    long number() {
        return number;
    }

    Client owner() {
        return owner;
    }

    Terms terms() {
        return requireNonNull(terms);
    }

    boolean isOver() {
        return over;
    }

    /** Empty unless it is established, and neither end has begun to disconnect. */
    Optional<AgreementFields> agreement() {
        return Optional.ofNullable(established)
                .filter(Connection::isEstablished)
                .map(this::agreementOf);
    }

    private AgreementFields agreementOf(Connection connection) {
        return AgreementFields.of(number, connection, active);
    }

    void accept(Terms chosen) {
        outcome = toDecide().accept(withDevice(chosen));
        terms = chosen;
        undecided = null;
        follow(outcome);
    }

    void reject(PrivateData data) {
        toDecide().reject(data);
        undecided = null;
        rejected = true;
    }

    private ConnectionRequest toDecide() {
        if (undecided == null) {
            throw new RequestRefusal(
                    RequestRefusal.Code.WRONG_STATE, "connection " + number + " is not waiting for a decision");
        }
        return undecided;
    }

    /** Rejects, withdraws or disconnects, as its state calls for. */
    void end() {
        if (undecided != null) {
            reject(PrivateData.EMPTY);
        } else if (established != null) {
            established.close();
        } else if (outcome != null) {
            outcome.cancel(false);
        }
    }

    /** For when the memory of its queue pair has gone: that is stopped before the peer hears anything. */
    void abandon(String why) {
        abandoned = why;
        if (queuePair != null) {
            Callbacks.reporting("queue pair " + queuePair.qpn() + " did not stop", queuePair::halt)
                    .run();
        }
        end();
        if (step != null) {
            step.finish(why);
        }
    }

    void reserved(HeldQueuePair held, QueuePairPort.Events events) {
        queuePair = held;
        held.belongTo(this);
        attempt = (Attempt) events;
    }

    /** Its device has given up on the queue pair, whose registers will soon be reset. */
    void keepRegisters(String why) {
        if (hub.captures != null && queuePair != null && queuePair.hasRegisters()) {
            Path file = hub.captures.keepDump(queuePair.qpn(), queuePair.dump());
            hub.tell(observer -> observer.troubled(this::subject, why + "; its registers are in " + file));
        }
    }

    /** On RoCE the connection can be read before it is established. */
    private @Nullable Connection view() {
        return attempt != null && attempt.steering instanceof Connection early ? early : established;
    }

    CompletionStage<Void> prepareStep(QueuePair agreed, Route route, PathAttributes path) {
        if (!terms().steps()) {
            return DONE;
        }
        prepareSent = true;
        Connection view = view();
        AgreementFields agreement =
                view == null ? new AgreementFields(number, peer, null, agreed, null) : agreementOf(view);
        return begin(JsonEvent.prepare(agreement, route, path), "prepared");
    }

    /** Never fails: the teardown must go ahead. */
    CompletionStage<Void> stopStep() {
        if (!prepareSent || !owner.isPresent()) {
            return DONE;
        }
        Connection made = requireNonNull(attempt).made();
        if (made != null && (outcome == null || !outcome.isCompletedExceptionally())) {
            // If it ends as soon as it began, the step would overtake the future that tells of its beginning.
            onEstablished(made);
        }
        return begin(JsonEvent.stop(number, requireNonNull(queuePair).qpn()), "stopped")
                .exceptionally(failure -> {
                    String text = "it is torn down all the same: " + failure.getMessage();
                    hub.tell(observer -> observer.troubled(this::subject, text));
                    return null;
                });
    }

    private CompletionStage<Void> begin(JsonEvent event, String answer) {
        step = new ClientStep(answer, terms().stepTimeout(), hub.loop);
        owner.send(event);
        return step.outcome;
    }

    /** The step that this op ends. */
    ClientStep stepAwaiting(String op) {
        if (step == null || !step.awaits(op)) {
            throw new RequestRefusal(
                    RequestRefusal.Code.WRONG_STATE, "connection " + number + " is not waiting for '" + op + "'");
        }
        return step;
    }

    private void follow(CompletableFuture<Connection> future) {
        future.whenComplete((connection, failure) -> guarded(() -> {
            if (failure == null) {
                onEstablished(connection);
            } else if (active) {
                onFailed(failure);
            }
        }));
    }

    private void onEstablished(Connection connection) {
        if (established != null) {
            return;
        }
        established = connection;
        JsonEvent event = JsonEvent.established(agreementOf(connection));
        owner.send(event);
        Duration setUp = Duration.ofNanos(hub.loop.nanoTime() - began);
        hub.tell(observer -> observer.established(this::subject, event, connection, setUp));
        if (active) {
            endWith(connection.ended());
        }
    }

    private void onFailed(Throwable failure) {
        if (failure instanceof ConnectionException typed) {
            onEnded(typed.ending());
        } else if (attempt != null) {
            // It was withdrawn, but its queue pair has yet to stop.
            endWith(attempt.ended());
        } else {
            onEnded(Ending.of(EndReason.CANCELLED, "cancelled"));
        }
    }

    private void endWith(CompletableFuture<Ending> ended) {
        ended.thenAccept(ending -> guarded(() -> onEnded(ending)));
    }

    private void onEnded(Ending given) {
        Ending ending = abandoned == null ? given : Ending.of(EndReason.DISCONNECTED, "disconnected: " + abandoned);
        over = true;
        hub.connections.remove(number);
        owner.connections.remove(this);
        JsonEvent event =
                established == null ? JsonEvent.failed(number, ending) : JsonEvent.disconnected(number, ending);
        owner.send(event);
        hub.tell(observer -> observer.ended(this::subject, event, ending, established != null));
        if (abandoned != null || (Failures.isFailure(ending) && !rejected)) {
            Connection view = view();
            hub.failures.add(new Failures.Failure(
                    hub.clock.instant(), owner.number, subject(), ending, view == null ? List.of() : view.history()));
        }
        if (queuePair != null) {
            queuePair.belongTo(null);
        }
    }

    private LogSubject subject() {
        int remote = established == null ? 0 : established.queuePair().remoteQpn();
        return new LogSubject(
                OptionalLong.of(number),
                owner.label(),
                peer,
                queuePair == null ? OptionalInt.empty() : OptionalInt.of(queuePair.qpn()),
                remote == 0 ? remoteQpn : OptionalInt.of(remote));
    }

    /** A future would keep the fault where nobody looks. */
    private static void guarded(Runnable callback) {
        Callbacks.reporting("the daemon failed to handle an event", callback).run();
    }
}
