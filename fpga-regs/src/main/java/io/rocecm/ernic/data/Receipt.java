package io.rocecm.ernic.data;

import org.jspecify.annotations.Nullable;

/** A future that its holder may give up only until it has been promised a message, which is so never lost. */
final class Receipt extends Call<byte[]> {
    private byte @Nullable [] promised;
    private boolean givenUp;

    synchronized boolean promise(byte[] message) {
        if (!givenUp) {
            promised = message;
        }
        return !givenUp;
    }

    void keepPromise() {
        super.complete(promised);
    }

    @Override
    public boolean cancel(boolean interrupt) {
        return giveUp() && super.cancel(interrupt);
    }

    @Override
    public boolean complete(byte[] substitute) {
        return giveUp() && super.complete(substitute);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return giveUp() && super.completeExceptionally(failure);
    }

    private boolean giveUp() {
        synchronized (this) {
            if (promised == null) {
                givenUp = true;
                return true;
            }
        }
        keepPromise();
        return false;
    }
}
