[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Micromach.Editor")]
