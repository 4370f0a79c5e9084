package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.internal.Psn;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The one connection of a peer without a CM. Unless the peer is reset, each scenario goes on where the last one ended. */
final class HandLink {
    private static final int PROBES = 3;

    private final PacketSwitchboard board;
    private final DataPeer.Link first;
    private @Nullable Conversation last;

    HandLink(PacketSwitchboard board, DataPeer.Link first) {
        this.board = board;
        this.first = first;
    }

    void onReset() {
        last = null;
    }

    Conversation open(String name, InetAddress local) {
        board.drain();
        DataPeer.Link link = last == null ? first : last.data.continued();
        Conversation conversation =
                board.open(name, local, board.target.service().host());
        conversation.connectByHand(link);
        last = conversation;
        return conversation;
    }

    /** Acknowledges what the peer has sent, so that it does not run out of retries. */
    void settle() {
        board.drain();
        Conversation over = last;
        if (over != null && !over.data.requests.isEmpty()) {
            over.data.nextPeer =
                    Psn.ahead(over.data.continued().ownPsn(), over.data.link().ownPsn());
            over.data.requests.clear();
            send(over, Shape.plain(DataType.ACK));
        }
    }

    /** Sends a WRITE of no bytes, which needs no key. Any answer shows that the peer lives, and how fast it is. */
    boolean probe(InetAddress local, long patience) throws RunAbortedException {
        Conversation call = open("", local);
        Shape write =
                Shape.plain(DataType.WRITE).with(0, DataField.LENGTH, 0, 0).with(0, DataField.PSN, 0, 0);
        long start = board.wire.now();
        try {
            for (int i = 1; i <= PROBES; i++) {
                send(call, write);
                if (board.await(start + patience * i / PROBES, () -> !call.data.responses.isEmpty())) {
                    board.pace.onAnswer(MessageType.REP, board.wire.now() - start);
                    return true;
                }
            }
            return false;
        } finally {
            board.closer.closeActive();
        }
    }

    private void send(Conversation conversation, Shape shape) {
        try {
            board.send(conversation, Draft.of(0, shape, conversation.data));
        } catch (Setback impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
