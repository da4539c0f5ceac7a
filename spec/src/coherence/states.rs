//! What a cache and a home know of a line.

crate::codes! {
    /// A line in a cache. The first seven are stable. In each of the others the cache is making a step.
    CacheState {
        /// The cache does not hold the line.
        Invalid,
        /// No other cache holds it, and memory agrees.
        OnlyFresh,
        /// The head of a longer list, with which memory agrees.
        HeadFresh,
        /// No other cache holds it, and memory may be older. Only now can it be written.
        OnlyDirty,
        /// The head of a longer list, which may be newer than memory.
        HeadDirty,
        /// Neither head nor tail.
        MidValid,
        /// The last of a longer list.
        TailValid,
        /// It asks the home to make it the head, to read.
        Sharing,
        /// Likewise, to write.
        Owning,
        /// It asks the old head for the line, to read. The list is fresh.
        AttachingFresh,
        /// Likewise, to write. The list was fresh.
        AttachingOwned,
        /// Likewise. The list was gone already.
        AttachingGone,
        /// An only entry tells the home that it will write.
        OnlyClaiming,
        /// So does the head of a longer list.
        HeadClaiming,
        /// A dirty head removes the entry behind it.
        Purging,
        /// A tail tells its predecessor that it leaves.
        TailLeaving,
        /// A middle entry tells its successor that it leaves.
        MidLeaving,
        /// Then it tells its predecessor.
        MidUnlinking,
        /// A fresh head makes its successor the head.
        FreshLeaving,
        /// So does a dirty one.
        DirtyLeaving,
        /// Then either tells the home.
        Passing,
        /// An only entry that is fresh tells the home that it leaves.
        Releasing,
        /// One that is dirty returns the line.
        WritingBack,
    }
}

crate::codes! {
    /// A line at its home.
    HomeState {
        /// No cache holds the line.
        Home,
        /// There is a list, and it agrees with memory.
        Fresh,
        /// There is a list, and it may be newer than memory.
        Gone,
        /// The list is known to be broken. No cache can join it.
        Lost,
    }
}
