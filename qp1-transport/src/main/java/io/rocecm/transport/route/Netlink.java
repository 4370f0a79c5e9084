package io.rocecm.transport.route;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One rtnetlink question: a fixed header followed by attributes. Its answers have the same form. */
final class Netlink {
    private static final int HEADER_SIZE = 16;
    private static final int ATTRIBUTE_HEADER_SIZE = 4;
    private static final int ATTRIBUTE_TYPE_MASK = 0x3FFF;
    private static final int LARGEST_QUESTION = 128;
    private static final int LARGEST_ANSWER = 32768;
    private static final int NLM_F_REQUEST = 1;
    private static final int NLM_F_DUMP = 0x300;
    private static final int NLMSG_ERROR = 2;
    private static final int NLMSG_DONE = 3;

    /** The kernel answered with an error number. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        Refused(int errno) {
            super("rtnetlink answered with error " + errno);
        }
    }

    /** The attributes of an answer, or those nested in another. */
    static final class Attributes {
        private final ByteBuffer bytes;

        private Attributes(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        List<ByteBuffer> all(int type) {
            List<ByteBuffer> values = new ArrayList<>();
            int at = 0;
            while (at + ATTRIBUTE_HEADER_SIZE <= bytes.limit()) {
                int length = Short.toUnsignedInt(bytes.getShort(at));
                if ((bytes.getShort(at + 2) & ATTRIBUTE_TYPE_MASK) == type) {
                    values.add(slice(bytes, at + ATTRIBUTE_HEADER_SIZE, at + length));
                }
                at += aligned(Math.max(length, ATTRIBUTE_HEADER_SIZE));
            }
            return values;
        }

        Optional<ByteBuffer> get(int type) {
            return all(type).stream().findFirst();
        }

        Optional<Integer> number(int type) {
            return get(type).map(value -> value.getInt(0));
        }

        Optional<byte[]> bytes(int type) {
            return get(type).map(value -> {
                byte[] copy = new byte[value.limit()];
                value.get(copy);
                return copy;
            });
        }

        /** Empty if there is no such attribute. */
        Attributes nested(int type) {
            return new Attributes(get(type).orElseGet(() -> ByteBuffer.allocate(0)));
        }
    }

    /** One row of a table. */
    record Answer(ByteBuffer header, Attributes attributes) {}

    private final ByteBuffer question = NativeSocket.struct(LARGEST_QUESTION);
    private final int fixedSize;

    /** The start of the fixed header is given, and the rest of it is zero. */
    Netlink(int type, int fixedSize, byte... start) {
        this.fixedSize = fixedSize;
        question.putShort(4, (short) type).put(HEADER_SIZE, start).position(HEADER_SIZE + fixedSize);
    }

    Netlink with(int type, byte[] value) {
        question.putShort((short) (ATTRIBUTE_HEADER_SIZE + value.length)).putShort((short) type);
        question.put(value).position(aligned(question.position()));
        return this;
    }

    Answer one() throws IOException {
        return ask(false).get(0);
    }

    List<Answer> dump() throws IOException {
        return ask(true);
    }

    /** The kernel answers within the system calls themselves, so there is never anything to wait for. */
    private List<Answer> ask(boolean dump) throws IOException {
        question.putInt(0, question.position()).putShort(6, (short) (NLM_F_REQUEST | (dump ? NLM_F_DUMP : 0)));
        List<Answer> answers = new ArrayList<>();
        try (NativeSocket socket = new NativeSocket(NativeSocket.AF_NETLINK)) {
            socket.send(question.slice(0, question.position()));
            boolean more = true;
            while (more) {
                more = read(socket.receive(LARGEST_ANSWER), answers) && dump;
            }
        }
        return answers;
    }

    /** Returns false at the end of a dump. */
    private boolean read(ByteBuffer batch, List<Answer> answers) throws Refused {
        for (int at = 0; at < batch.limit(); at += aligned(batch.getInt(at))) {
            int type = batch.getShort(at + 4);
            ByteBuffer body = slice(batch, at + HEADER_SIZE, at + batch.getInt(at));
            if (type == NLMSG_DONE) {
                return false;
            }
            if (type == NLMSG_ERROR) {
                throw new Refused(-body.getInt(0));
            }
            answers.add(new Answer(body, new Attributes(slice(body, fixedSize, body.limit()))));
        }
        return true;
    }

    private static ByteBuffer slice(ByteBuffer whole, int from, int to) {
        return whole.slice(from, to - from).order(ByteOrder.nativeOrder());
    }

    private static int aligned(int length) {
        return (length + 3) & ~3;
    }
}
