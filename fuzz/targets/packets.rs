#![cfg_attr(fuzzing, no_main)]
scivia_fuzz::target!(packets);
