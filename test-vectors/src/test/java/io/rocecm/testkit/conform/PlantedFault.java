package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Frame;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Rewrites, drops or adds frames between the tester and our own stack, so that the stack seems to be a faulty one. */
@FunctionalInterface
interface PlantedFault {
    /** Unless this delivers the frame, it is lost. */
    void apply(Passage passage);

    /** One frame on its way. */
    record Passage(FaultBench bench, Frame frame, Consumer<Frame> onwards) {
        boolean isFromPeer() {
            return frame.ip().source().equals(bench.peerAddress);
        }

        CmPacket message() {
            return CmPacket.of(frame).orElseThrow();
        }

        boolean is(boolean fromPeer, MessageType type) {
            return isFromPeer() == fromPeer && message().type == type;
        }

        void deliver() {
            onwards.accept(frame);
        }

        void deliver(CmPacket changed) {
            onwards.accept(changed.toFrame(
                    Frame.builder().addresses(frame.ip().source(), frame.ip().destination())));
        }

        void deliverAfter(Duration delay) {
            bench.loop.schedule(delay, this::deliver);
        }

        void answer(CmPacket reply) {
            bench.deliver(reply.toFrame(Frame.builder()
                    .addresses(frame.ip().destination(), frame.ip().source())));
        }
    }

    /** Applies a fault to the peer's messages of one type. */
    static PlantedFault sending(MessageType type, PlantedFault fault) {
        return only(passage -> passage.is(true, type), fault);
    }

    /** Applies a fault to the tester's messages of one type. */
    static PlantedFault receiving(MessageType type, PlantedFault fault) {
        return only(passage -> passage.is(false, type), fault);
    }

    static PlantedFault only(Predicate<Passage> when, PlantedFault fault) {
        return passage -> {
            if (when.test(passage)) {
                fault.apply(passage);
            } else {
                passage.deliver();
            }
        };
    }

    static PlantedFault drop() {
        return passage -> {};
    }

    static PlantedFault rewrite(Consumer<CmPacket> change) {
        return passage -> {
            CmPacket message = passage.message();
            change.accept(message);
            passage.deliver(message);
        };
    }

    static PlantedFault set(String field, long value) {
        return rewrite(message -> message.set(Slot.of(message.type, field), BigInteger.valueOf(value)));
    }

    static CmPacket replyTo(CmPacket question, MessageType type) {
        return CmPacket.blank(type)
                .set("remoteCommId", question.get("localCommId"))
                .set("mad.transactionId", question.get("mad.transactionId"));
    }

    static PlantedFault overlooks(String field) {
        return rewrite(
                message -> message.set(field, CmPacket.blank(message.type).get(field)));
    }

    /** Copies a field of the latest message of one kind into each message of another. */
    static PlantedFault carry(Predicate<Passage> from, String source, Predicate<Passage> to, String target) {
        long[] value = {0};
        return passage -> {
            if (from.test(passage)) {
                value[0] = passage.message().get(source);
            }
            only(to, set(target, value[0])).apply(passage);
        };
    }

    /** Applies a fault to each message that has passed before. */
    static PlantedFault repeats(PlantedFault fault) {
        return only(isRepeat(), fault);
    }

    /** Applies a fault to each message when it first passes. */
    static PlantedFault firsts(PlantedFault fault) {
        return only(isRepeat().negate(), fault);
    }

    private static Predicate<Passage> isRepeat() {
        List<CmPacket> seen = new ArrayList<>();
        return passage -> {
            boolean repeat = seen.stream().anyMatch(passage.message()::repeats);
            seen.add(passage.message());
            return repeat;
        };
    }
}
