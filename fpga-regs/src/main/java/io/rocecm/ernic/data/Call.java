package io.rocecm.ernic.data;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A future that may know its outcome, and only wait for its turn. Whoever blocks on it gets that outcome at once, since
 * the turn may come only after their own callback.
 */
class Call<T> extends CompletableFuture<T> {
    private volatile Runnable completion = () -> {};

    final void willComplete(Runnable how) {
        completion = how;
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        completion.run();
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        completion.run();
        return super.get(timeout, unit);
    }

    @Override
    public final T join() {
        completion.run();
        return super.join();
    }
}
