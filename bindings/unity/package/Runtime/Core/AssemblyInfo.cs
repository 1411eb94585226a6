[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Micromach.Components")]
