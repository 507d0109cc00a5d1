//! Every statement of the poster, with its evidence.
