package io.rocecm.iwarp.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * The MPA protocol for one connection. Each method is one step: bytes, a call or a timer go in; bytes go out to the
 * {@link MpaHost} and events to the {@link Owner}. It has no I/O, thread or clock of its own.
 *
 * <p>One thread makes all calls but {@link #state}. A call that the connection has overtaken does nothing.
 */
public final class MpaStateMachine {
    private final MpaActions act;
    private final ConnectedSide side;

    private MpaStateMachine(ConnectedSide side) {
        this.side = side;
        act = side.act;
    }

    /** An initiator. The private data must fit an enhanced request. */
    public static MpaStateMachine connect(
            MpaSettings settings, MpaHost host, Owner owner, ServiceAddress peer, ConnectionOptions options) {
        Initiator initiator = new Initiator(new MpaActions(settings, host, owner, peer), options);
        initiator.connect();
        return new MpaStateMachine(initiator);
    }

    /** A responder, on a TCP connection that has just come in. */
    public static MpaStateMachine respond(MpaSettings settings, MpaHost host, Owner owner, ServiceAddress peer) {
        Responder responder = new Responder(new MpaActions(settings, host, owner, peer));
        responder.onAccepted();
        return new MpaStateMachine(responder);
    }

    public MpaState state() {
        return act.state;
    }

    /** Later events go to this owner. It is the one call that an owner may make from inside a step. */
    public void handOver(Owner owner) {
        act.owner = owner;
    }

    public void tcpConnected() {
        if (act.state == MpaState.CONNECTING && side instanceof Initiator initiator) {
            act.host.record(MpaStep.TCP_CONNECTED);
            initiator.onConnected();
        }
    }

    /** TCP could not connect, or has given up on the peer. */
    public void tcpFailed(Ending ending) {
        act.host.record(MpaStep.TCP_FAILED);
        switch (act.state) {
            case CONNECTING -> ((Initiator) side).onConnectFailed(ending);
            case REJECT_SENT, LINGERING -> act.close(act.ending());
            case CLOSED -> {}
            default -> act.close(ending);
        }
    }

    /** Takes any piece of the stream, and keeps no reference to it. */
    public void receive(ByteBuffer input) {
        while (input.hasRemaining()) {
            switch (act.state) {
                case REQUEST_SENT, AWAITING_REQUEST -> side.onFrameBytes(input);
                case REPLY_RECEIVED, PAUSING -> ((Initiator) side).keepForLater(input);
                case REQUEST_RECEIVED, ACCEPTED -> ((Responder) side).onStrayBytes();
                case RTR_SENT, REPLY_SENT, ESTABLISHED, DRAINING, FIN_SENT -> side.onFpduBytes(input);
                case IDLE, CONNECTING, REJECT_SENT, LINGERING, CLOSED -> input.position(input.limit());
            }
        }
    }

    public void finReceived() {
        act.host.record(MpaStep.RECEIVED_FIN);
        switch (act.state) {
            case ESTABLISHED, DRAINING, FIN_SENT -> onFinWhileTransferring();
            case LINGERING -> {
                act.finReceived = true;
                act.closeIfBothFinsPassed();
            }
            case CLOSED -> {}
            default -> side.onPeerGone(false);
        }
    }

    private void onFinWhileTransferring() {
        act.finReceived = true;
        if (side.transfer().isInsideAnFpdu()) {
            act.reset(act.endings.closedEarly("inside an FPDU"));
        } else if (act.state == MpaState.ESTABLISHED) {
            drain(MpaEndings.PEER_DISCONNECTED);
        } else {
            act.closeIfBothFinsPassed();
        }
    }

    /** Our FIN has left, behind all that was written. */
    public void finSent() {
        if (act.state == MpaState.FIN_SENT || act.state == MpaState.LINGERING) {
            act.finSent = true;
            act.closeIfBothFinsPassed();
        }
    }

    public void resetReceived() {
        act.host.record(MpaStep.RECEIVED_RESET);
        switch (act.state) {
            case ESTABLISHED, DRAINING, FIN_SENT -> act.close(act.finReceived ? act.ending() : act.endings.reset(""));
            case LINGERING -> act.close(act.ending());
            case CLOSED -> {}
            default -> side.onPeerGone(true);
        }
    }

    public void timerExpired() {
        act.host.record(MpaStep.TIMER_EXPIRED);
        Duration limit = act.settings.times().close();
        switch (act.state) {
            case DRAINING -> act.reset(act.endings.closeTimedOut("our queue pair did not drain", limit));
            case FIN_SENT -> act.reset(act.endings.closeTimedOut(act.peer + " did not finish closing", limit));
            case LINGERING -> act.close(act.ending());
            case ESTABLISHED, CLOSED -> {}
            default -> side.onTimer();
        }
        readEarlyBytes();
    }

    public void accept(ConnectionOptions options) {
        if (act.state == MpaState.REQUEST_RECEIVED) {
            act.host.record(MpaStep.APPLICATION_ACCEPT);
            ((Responder) side).accept(options);
        }
    }

    public void reject(PrivateData data) {
        if (act.state == MpaState.REQUEST_RECEIVED) {
            act.host.record(MpaStep.APPLICATION_REJECT);
            ((Responder) side).reject(act.endings.refused(data));
        }
    }

    public void queuePairReady() {
        if (act.state == MpaState.REPLY_RECEIVED || act.state == MpaState.ACCEPTED) {
            act.host.record(MpaStep.DEVICE_READY);
            side.onQueuePairReady();
            readEarlyBytes();
        }
    }

    private void readEarlyBytes() {
        if (side instanceof Initiator initiator) {
            receive(initiator.takeEarlyBytes());
        }
    }

    public void queuePairDrained() {
        if (act.state == MpaState.DRAINING) {
            act.host.record(MpaStep.DEVICE_DRAINED);
            act.sendFin(MpaState.FIN_SENT);
        }
    }

    /** There is no queue pair, it could not be prepared, or it has failed since. */
    public void queuePairFailed(Ending ending) {
        act.host.record(MpaStep.DEVICE_FAILED);
        TerminateCause cause = ending.reason() == EndReason.ACCESS_VIOLATION
                ? TerminateCause.RDMAP_PROTECTION_UNSPECIFIED
                : TerminateCause.RDMAP_LOCAL_CATASTROPHIC;
        switch (act.state) {
            case REPLY_RECEIVED, PAUSING -> ((Initiator) side).giveUp(ending);
            case RTR_SENT, REPLY_SENT, ESTABLISHED, DRAINING, FIN_SENT -> terminate(Terminate.of(cause), ending);
            default -> leave(ending);
        }
    }

    /** Cancels, rejects or disconnects gracefully, as the state calls for. The owner is then told this ending. */
    public void end(Ending ending) {
        if (act.state != MpaState.CLOSED) {
            act.host.record(MpaStep.APPLICATION_END);
            leave(ending);
        }
    }

    private void leave(Ending ending) {
        switch (act.state) {
            case IDLE, CONNECTING -> act.close(ending);
            case REQUEST_SENT, REPLY_RECEIVED, PAUSING, RTR_SENT, AWAITING_REQUEST, REPLY_SENT -> act.reset(ending);
            case REQUEST_RECEIVED, ACCEPTED -> ((Responder) side).reject(ending);
            case ESTABLISHED -> drain(ending);
            case DRAINING, FIN_SENT, REJECT_SENT, LINGERING, CLOSED -> {} // It is already on its way out.
        }
    }

    private void drain(Ending ending) {
        act.leaveWith(ending);
        act.enter(MpaState.DRAINING, act.settings.times().close());
        act.owner.drainQueuePair();
    }

    /** Ends the connection now, with RST, unless a rejection or a Terminate is on its way. */
    public void abort(Ending ending) {
        switch (act.state) {
            case REJECT_SENT, LINGERING -> act.close(act.ending());
            case CLOSED -> {}
            default -> act.reset(ending);
        }
    }

    /** After {@link #end}: waits no longer for the peer or the device. */
    public void stopWaiting() {
        if (act.state != MpaState.CLOSED) {
            abort(MpaEndings.unconfirmed(act.ending()));
        }
    }

    public void terminate(Terminate terminate, Ending ending) {
        switch (act.state) {
            case RTR_SENT, REPLY_SENT, ESTABLISHED, DRAINING, FIN_SENT ->
                side.transfer().terminate(terminate, ending);
            default -> {}
        }
    }

    /** Numbers, splits and frames a message. Once our FIN or Terminate is out, it is dropped. */
    public void send(Segment message, Runnable onWritten) {
        if (act.state == MpaState.ESTABLISHED || act.state == MpaState.DRAINING) {
            side.transfer().send(message, MpaStep.SENT_FPDU, onWritten);
        }
    }
}
